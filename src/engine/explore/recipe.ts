// A way to call a tool, with the calls that must come first. It is written out as an ordinary scenario.

import { canonical, mapStrings } from "../base/json.js";
import type { ToolInfo } from "../model/mcp.js";
import { type ToolCall, WIDTH } from "../model/plan.js";
import type { Route } from "../model/upstream.js";
import { escapePlaceholders } from "../plan/placeholders.js";
import { toolNameOf } from "./operations.js";
import { argumentsFrom, type Slot } from "./slots.js";

export type Value =
  /** As in a plan: `{{token}}` is the call's own. `file` must exist first. */
  | { literal: unknown; file?: [name: string, text: string] }
  /** What another call was given, or a path in what it answered. */
  | { from: Recipe; given: string }
  | { from: Recipe; answered: string };

export interface Recipe {
  tool: ToolInfo;
  /** The slots that are sent, in the order of the tool's. */
  values: ReadonlyArray<readonly [Slot, Value]>;
  /** Calls that it needs and takes nothing from, such as a login. */
  before: readonly Recipe[];
  /** Answers of its API that it needs. */
  routes: readonly Route[];
}

const directNeedsOf = ({ before, values }: Recipe): Recipe[] => [
  ...before,
  ...values.flatMap(([, value]) => ("from" in value ? value.from : [])),
];

/** All that must come first, each once, in an order that works. */
export function setupOf(recipe: Recipe): Recipe[] {
  return [...new Set(directNeedsOf(recipe).flatMap((needed) => [...setupOf(needed), needed]))];
}

export const carriesToken = (recipe: Recipe): boolean =>
  recipe.values.some(([, value]) => "literal" in value && canonical(value.literal).includes("{{token}}"));

export function filesOf(recipe: Recipe): Record<string, string> {
  const all = [...setupOf(recipe), recipe].flatMap(({ values }) => values);
  return Object.fromEntries(all.flatMap(([, value]) => ("file" in value && value.file ? [value.file] : [])));
}

const partsOf = ({ url }: Route, mark: string): number => url.split(mark).length;

/** The narrowest first, since the first that matches answers, and `*` matches any number of segments. */
export const routesOf = (...recipes: Recipe[]): Route[] =>
  [...new Set(recipes.flatMap((recipe) => [...setupOf(recipe), recipe]).flatMap(({ routes }) => routes))].sort(
    (a, b) => partsOf(b, "/") - partsOf(a, "/") || partsOf(a, "*") - partsOf(b, "*"),
  );

export interface Setting {
  setup: readonly Recipe[];
  /** The only setup call is made for each call, so that each has a record of its own. */
  each?: boolean;
  /** For an observer: the call under test, whose token is `{{token}}`. */
  subject?: Recipe;
}

/** Whether all that it takes from other calls is there. */
export function fitsIn({ values }: Recipe, { setup, subject }: Setting): boolean {
  return values.every(
    ([, value]) => !("from" in value) || setup.includes(value.from) || (value.from === subject && "given" in value),
  );
}

export function callOf({ tool, values }: Recipe, { setup, each, subject }: Setting): Required<ToolCall> {
  const written = (value: Value): unknown => {
    if ("literal" in value) return value.literal;
    if (value.from === subject && "given" in value) return value.given;
    const which = each ? "n" : setup.indexOf(value.from);
    return "given" in value
      ? value.given.replaceAll("{{token}}", `{{setup.${which}.token}}`)
      : `{{setup.${which}.result.${value.answered}}}`;
  };
  return {
    tool: escapePlaceholders(toolNameOf(tool)),
    arguments: argumentsFrom(values.map(([slot, value]) => [slot, written(value)])),
  };
}

export function setupCallsOf({ setup, each }: Setting): Array<Required<ToolCall>> {
  // A setup call has no number.
  const calls = setup.map((step) => mapStrings(callOf(step, { setup }), (text) => text.replaceAll("{{n}}", "1")));
  return each ? Array(WIDTH).fill(calls[0]) : calls;
}

/** Equal for recipes that send the same. */
export function keyOf(recipe: Recipe): string {
  const setting = { setup: setupOf(recipe) };
  return canonical([setupCallsOf(setting), callOf(recipe, setting), recipe.routes]);
}
