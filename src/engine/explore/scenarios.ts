// What was learnt, as the scenarios of an ordinary plan, the most telling first.
import { asWritten } from "../base/json.js";
import { hint } from "../model/mcp.js";
import type { ScenarioInput } from "../plan/schema.js";
import { isIdempotencyKey } from "./candidates.js";
import type { Learnt } from "./explorer.js";
import { callOf, filesOf, type Recipe, type Setting, setupCallsOf, setupOf } from "./recipe.js";

const MOST_ALONGSIDE = 2;

/** A write that can be counted, into a store that other writes share, shows most. */
function worthOf({ recipe, effect, usesApi, isContested }: Learnt): number {
  if (!effect) return usesApi ? 1 : 0;
  if (isContested) return 8;
  const keyed = recipe.values.some(([slot]) => isIdempotencyKey(slot)) || hint(recipe.tool, "idempotentHint");
  return (
    10 +
    8 * Number(effect.showsToken) +
    4 * Number(effect.sharesFile) +
    3 * Number(effect.accumulates) +
    Number(keyed) -
    Math.min(2, setupOf(recipe).length) / 2
  );
}

export const byWorth = (a: Learnt, b: Learnt): number => worthOf(b) - worthOf(a);

function settingOf({ recipe, effect, isContested }: Learnt): Setting {
  const setup = setupOf(recipe);
  const refers = recipe.values.some(([, value]) => "from" in value);
  // Calls that replace one value, or use a record up, would hide a lost update if they shared it.
  return {
    setup,
    subject: recipe,
    each: effect && !effect.accumulates && !isContested && refers && setup.length === 1,
  };
}

/** The other writing tools that touch a record which this one does. One note in common tells more than one vault. */
export function partnersOf(one: Learnt, later: readonly Learnt[]): Learnt[] {
  const recordsOf = ({ values }: Recipe): unknown[] =>
    values.flatMap(([, value]) => ("from" in value ? value.from : ("file" in value && value.file?.[0]) || []));
  const [own, setup] = [recordsOf(one.recipe), setupOf(one.recipe)];
  if (!one.effect || one.usesApi || one.isContested) return [];
  const shared = ({ recipe }: Learnt): number => recordsOf(recipe).filter((record) => own.includes(record)).length;
  return later
    .filter(
      (other) =>
        other.effect &&
        !other.isContested &&
        shared(other) > 0 &&
        setupOf(other.recipe).every((step) => setup.includes(step)),
    )
    .sort((a, b) => shared(b) - shared(a))
    .slice(0, MOST_ALONGSIDE);
}

export const scenarioNameOf = ({ recipe, isContested }: Pick<Learnt, "recipe" | "isContested">): string =>
  `${recipe.tool.name.slice(0, 100)}${isContested ? " contested" : ""}`;

export function draftOf(recipe: Recipe, setting: Setting = { setup: setupOf(recipe) }): ScenarioInput {
  const [files, setup] = [filesOf(recipe), setupCallsOf(setting)];
  const hasKey = recipe.values.some(
    ([slot, value]) => isIdempotencyKey(slot) && "literal" in value && String(value.literal).includes("{{token}}"),
  );
  return {
    name: scenarioNameOf({ recipe }),
    files: Object.keys(files).length > 0 ? files : undefined,
    setup: setup.length > 0 ? setup : undefined,
    call: callOf(recipe, setting),
    expect: hasKey ? { retrySafe: true } : undefined,
  };
}

/** `later`: the tools that are less telling, so that each pair is raced once. */
export function scenarioOf(one: Learnt, later: readonly Learnt[]): ScenarioInput {
  const { recipe, effect } = one;
  const setting = settingOf(one);
  const others = partnersOf(one, later).map((other) => other.recipe);
  const { expect, ...draft } = draftOf(recipe, setting);
  const files = Object.assign({}, ...[...others, ...(effect?.reader ? [effect.reader] : [])].map(filesOf), draft.files);
  return asWritten({
    ...draft,
    name: scenarioNameOf(one),
    files: Object.keys(files).length > 0 ? files : undefined,
    alongside: others.length > 0 ? others.map((other) => callOf(other, { setup: setting.setup })) : undefined,
    observe: effect?.reader && callOf(effect.reader, setting),
    expect: effect ? expect : { succeeds: true },
  });
}
