// What a search tries beside its first guess.
import { arrayOf } from "../base/json.js";
import { escapeRegExp } from "../base/quote.js";
import { isMadeUp } from "../oracle/upstream/advice.js";
import { isDestructive, isPath, verbOf } from "../plan/draft/names.js";
import { routesToTry } from "./api-answers.js";
import { isText, type ToolArguments } from "./arguments.js";
import type { Attempt, Knowledge } from "./attempt.js";
import { candidatesFor, isIdempotencyKey, isProse } from "./candidates.js";
import { valuesListedIn } from "./hints.js";
import { fitOf, isNaming } from "./offers.js";
import { type Recipe, setupOf, type Value } from "./recipe.js";
import { withPlenty } from "./scarcity.js";
import type { Slot } from "./slots.js";

const MOST_BORROWINGS = 3;
const MOST_KINDS = 4;

const allows = ({ rules }: Slot, value: unknown): boolean =>
  arrayOf(rules.enum ?? [rules.const ?? value]).includes(value);

/**
 * With the values that other tools work with under the same names: where a record lives, and for a tool that makes
 * none, which record that other tool made.
 */
export function borrowings(args: ToolArguments, guess: Recipe, known: Knowledge): Recipe[] {
  const refers = verbOf(args.tool.name) !== "creates";
  const borrowed = known.working().map(({ recipe: other, writes }) => {
    const taken = guess.values.flatMap(([slot]): Array<readonly [Slot, Value]> => {
      const [, value] = other.values.find(([{ name, type }]) => name === slot.name && type === slot.type) ?? [];
      if (!value || other.tool === args.tool || isIdempotencyKey(slot)) return [];
      const isNewText = !isDestructive(args.tool) && isProse(slot.name) && !isNaming(slot.name);
      if (!("literal" in value)) return [[slot, value]];
      if (!String(value.literal).includes("{{token}}"))
        return allows(slot, value.literal) && !(isNewText && isText(slot)) ? [[slot, value]] : [];
      return refers && writes && !isNewText ? [[slot, { from: other, given: String(value.literal) }]] : [];
    });
    return { taken, recipe: { ...guess, values: [...new Map([...guess.values, ...taken])] } };
  });
  return borrowed
    .filter(({ taken }) => taken.length > 0)
    .sort((a, b) => b.taken.length - a.taken.length)
    .slice(0, MOST_BORROWINGS)
    .map(({ recipe }) => recipe);
}

/** With a record in each argument that may name one. Where two must, no one change gets a call any further. */
export function allOfOneKind(args: ToolArguments, guess: Recipe, { offers }: Knowledge): Recipe[] {
  const naming = guess.values.flatMap(([slot]) =>
    isText(slot) && !isIdempotencyKey(slot) && (isNaming(slot.name) || !isProse(slot.name)) ? slot : [],
  );
  if (naming.length < 2) return [];
  return offers
    .filter(({ value }) => value.from.tool !== args.tool)
    .map((offer) => ({ offer, fit: naming.reduce((sum, slot) => sum + fitOf(offer, slot, args.tool), 0) }))
    .sort((a, b) => b.fit - a.fit)
    .slice(0, MOST_KINDS)
    .map(({ offer }) => naming.reduce((recipe, slot) => args.with(recipe, slot, offer.value), guess));
}

/** After another tool has worked on the same record, as a deposit must come before a withdrawal. */
function afterOthers(args: ToolArguments, recipe: Recipe, known: Knowledge): Recipe[] {
  const setup = setupOf(recipe);
  return known
    .working()
    .filter(({ recipe: other, writes }) => writes && other.tool !== args.tool && !setup.includes(other))
    .filter(({ recipe: other }) => setupOf(other).some((step) => setup.includes(step)))
    .slice(0, MOST_BORROWINGS)
    .map(({ recipe: other }) => ({ ...recipe, before: [...recipe.before, other] }));
}

/** What to try after this attempt: each differs from it in one thing, and what its error names comes first. */
export function neighbours(args: ToolArguments, { recipe, outcome }: Attempt, known: Knowledge): Recipe[] {
  const { text, requests, ok } = outcome;
  const isNamed = ({ name }: Slot): boolean =>
    new RegExp(`\\b${escapeRegExp(name).replace(/_|(?<=[a-z])(?=[A-Z])/g, "[ _]?")}\\b`, "i").test(text);
  const answered = ok
    ? []
    : requests
        .filter((one) => one.status < 300 && (isMadeUp(one) || one.source === "routes") && !one.url.includes(known.dir))
        .slice(-2)
        .reverse();
  const routed = answered
    .flatMap((request) => routesToTry(request, args.tool, text))
    .map((route) => ({
      ...recipe,
      routes: [...recipe.routes.filter(({ method, url }) => method !== route.method || url !== route.url), route],
    }));
  const listed = valuesListedIn(text, known.dir);
  const changes = recipe.values.flatMap(([slot]) => {
    const told =
      slot.type === "string" && !slot.rules.enum && slot.rules.const === undefined
        ? [listed, known.listed].map((values) => values.map((literal) => ({ literal })))
        : [];
    const [first = [], later = []] = told;
    const own = candidatesFor(slot, args.tool, known.offers, text);
    const values = [...first.slice(0, 2), ...own.slice(0, 4), ...later.slice(0, 2), ...first.slice(2), ...own.slice(4)];
    const weight = isNamed(slot) ? 1 : isNaming(slot.name) || isPath(slot.name) || !isProse(slot.name) ? 2 : 5;
    return values.map((value, index) => ({ cost: weight * (index + 1), recipe: args.with(recipe, slot, value) }));
  });
  const unsent = args.slots.filter((slot) => !recipe.values.some(([own]) => own === slot));
  const additions = unsent
    .filter(({ within }) => within.length === 1)
    .map((slot, index) => ({
      cost: isNamed(slot) ? 0.5 : 6 + 2 * index,
      recipe: args.including(recipe, slot.within, known),
    }));
  // An optional field inside another is tried only where the error names both.
  const named = args.slots.filter(isNamed).map(({ path }) => path.join("."));
  const inner = unsent
    .filter(({ within }) => within.length === 2 && within.every((key) => named.includes(key)))
    .map(({ within }) => ({ cost: 0.4, recipe: args.including(recipe, within, known) }));
  const removals = recipe.values
    .filter(([slot]) => slot.within.length === 1 && slot.path.length === 1 && isNamed(slot))
    .map(([{ within }]) => ({
      cost: 1.5,
      recipe: { ...recipe, values: recipe.values.filter(([other]) => other.within[0] !== within[0]) },
    }));
  const prepared = afterOthers(args, recipe, known).map((one, index) => ({ cost: 2.5 + index, recipe: one }));
  const funded = ok ? [] : [{ cost: 3.7, recipe: withPlenty(recipe, true) }];
  const varied = [...changes, ...additions, ...inner, ...removals, ...prepared, ...funded]
    .sort((a, b) => a.cost - b.cost)
    .map((one) => one.recipe);
  return [...routed, ...(requests.length > 0 ? [args.withPlainAddress(recipe)] : []), ...varied];
}
