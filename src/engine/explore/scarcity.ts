// Calls that want the same thing. Two that take from one stock show a lost update only if there is plenty of it, and two
// that take the last one, or one name, show whether both get it.
import { isDestructive } from "../plan/draft/names.js";
import { isIdempotencyKey } from "./candidates.js";
import { type Effect, effectOf } from "./observe.js";
import { isIdName } from "./offers.js";
import type { Prober } from "./prober.js";
import { type Recipe, setupOf, type Value } from "./recipe.js";
import { type Slot, slotsOf } from "./slots.js";

const PLENTY = 1000;
const MOST_CONSTANTS = 3;

export interface Writer {
  recipe: Recipe;
  effect: Effect;
}

const plentyOf = ({ rules }: Slot): number => Math.min(PLENTY, Number(rules.maximum ?? PLENTY));

/** As an opening balance is. */
function optionalAmountsOf({ tool, values }: Recipe): Array<readonly [Slot, Value]> {
  return slotsOf(tool)
    .filter(({ type, path, within }) => /^(integer|number)$/.test(type) && path.length === 1 && within.length === 1)
    .filter(({ name, rules }) => !rules.enum && !isIdName(name) && !values.some(([sent]) => sent.name === name))
    .map((slot) => [slot, { literal: plentyOf(slot) }]);
}

/** With each amount in its setup raised, and with `optionalToo` those that were left out. The same recipe where there is none. */
export function withPlenty(recipe: Recipe, optionalToo: boolean = false): Recipe {
  const raised = new Map<Recipe, Recipe>();
  const rebuilt = (one: Recipe, raises: boolean): Recipe => {
    const values = one.values.map(([slot, value]): readonly [Slot, Value] => {
      if ("from" in value) return [slot, { ...value, from: raised.get(value.from) ?? value.from }];
      const isAmount = raises && typeof value.literal === "number" && !slot.rules.enum && !isIdName(slot.name);
      const most = plentyOf(slot);
      return isAmount && most > Number(value.literal) ? [slot, { literal: most }] : [slot, value];
    });
    const before = one.before.map((step) => raised.get(step) ?? step);
    const added = raises && optionalToo ? optionalAmountsOf(one) : [];
    const isSame =
      added.length === 0 &&
      before.every((step, at) => step === one.before[at]) &&
      values.every(([, value], at) => {
        const old = one.values[at]?.[1];
        return "from" in value ? old && "from" in old && old.from === value.from : old === value;
      });
    return isSame ? one : { ...one, values: [...values, ...added], before };
  };
  for (const step of setupOf(recipe)) raised.set(step, rebuilt(step, true));
  return rebuilt(recipe, false);
}

export class Scarcity {
  /** Makes each constant new to the one process that explores. */
  private constants = 0;

  constructor(
    private readonly readers: readonly Recipe[],
    private readonly prober: Prober,
  ) {}

  /** The same tool on a stock that lasts, if it runs out at once as it is. */
  async lasting({ recipe, effect }: Writer): Promise<Writer | undefined> {
    const plenty = withPlenty(recipe);
    if (!effect.refusesSecond || plenty === recipe) return undefined;
    const lasts = await effectOf(plenty, this.readers, this.prober);
    return lasts?.accumulates ? { recipe: plenty, effect: lasts } : undefined;
  }

  /** A way to call it in which only the first call can succeed. Two deletes that both say yes harm nobody. */
  async contested({ recipe, effect }: Writer): Promise<Writer | undefined> {
    if (isDestructive(recipe.tool) || effect.isRemote) return undefined;
    if (effect.refusesSecond) return { recipe, effect };
    if (!effect.refusesRepeat) return undefined;
    const varying = recipe.values.flatMap(([slot, value]) =>
      "literal" in value && String(value.literal).includes("{{token}}") && !isIdempotencyKey(slot) ? slot : [],
    );
    const choices = [
      ...varying.slice(0, MOST_CONSTANTS).map((slot) => [slot]),
      ...(varying.length > 1 ? [varying] : []),
    ];
    for (const slots of choices) {
      const constant = this.withConstant(recipe, slots);
      const shown = await effectOf(constant, this.readers, this.prober);
      if (shown?.refusesSecond) return { recipe: constant, effect: shown };
    }
    return undefined;
  }

  private withConstant(recipe: Recipe, slots: readonly Slot[]): Recipe {
    const word = `wanted${++this.constants}`;
    const values = recipe.values.map(([slot, value]): readonly [Slot, Value] =>
      slots.includes(slot) && "literal" in value
        ? [slot, { literal: String(value.literal).replaceAll("{{token}}", word) }]
        : [slot, value],
    );
    return { ...recipe, values };
  }
}
