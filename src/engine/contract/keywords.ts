import { arrayOf, canonical, type JsonObject } from "../base/json.js";
import { clip, visible } from "../base/quote.js";

/** What a change does to the values that a schema allows. */
export interface Shift {
  effect: "narrowed" | "widened" | "other";
  /** Completes "The input x …". */
  words: string;
  /** It changes which types or listed values can occur, and not just how far they range. */
  ofKind?: boolean;
}

type Rule = (before: unknown, after: unknown, keyword: string) => Shift[];

export const shown = (value: unknown): string => (value === undefined ? "none" : visible(clip(canonical(value), 120)));

const fromTo = (keyword: string, before: unknown, after: unknown): string =>
  before === undefined
    ? `now has ${keyword} ${shown(after)}`
    : after === undefined
      ? `no longer has ${keyword} ${shown(before)}`
      : `has ${keyword} ${shown(after)}, was ${shown(before)}`;

const bound =
  (unset: number, tighter: 1 | -1): Rule =>
  (before, after, keyword) => {
    const step = (Number(after ?? unset) - Number(before ?? unset)) * tighter;
    return [{ effect: step > 0 ? "narrowed" : step < 0 ? "widened" : "other", words: fromTo(keyword, before, after) }];
  };

/** A condition that cannot be ranked against another: a new or different one may refuse what was taken. */
const condition: Rule = (before, after, keyword) => [
  {
    effect: after === undefined || after === false ? (before ? "widened" : "other") : "narrowed",
    words: fromTo(keyword, before, after),
  },
];

const multipleOf: Rule = (before, after, keyword) =>
  Number.isInteger(Number(before) / Number(after))
    ? [{ effect: "widened", words: fromTo(keyword, before, after) }]
    : condition(before, after, keyword);

const type: Rule = (before, after) => {
  const covers = (outer: unknown, inner: unknown): boolean =>
    outer === undefined ||
    (inner !== undefined &&
      arrayOf(inner).every(
        (one) => arrayOf(outer).includes(one) || (one === "integer" && arrayOf(outer).includes("number")),
      ));
  const list = (types: unknown): string =>
    types === undefined ? "any type" : visible(clip(arrayOf(types).join(" or "), 80));
  const words = `is now ${list(after)}, was ${list(before)}`;
  return [
    ...(covers(after, before) ? [] : [{ effect: "narrowed", words, ofKind: true } as const]),
    ...(covers(before, after) ? [] : [{ effect: "widened", words, ofKind: true } as const]),
  ];
};

const values: Rule = (before, after) => {
  if (before === undefined) return [{ effect: "narrowed", words: `is now limited to ${shown(after)}`, ofKind: true }];
  if (after === undefined)
    return [{ effect: "widened", words: `is no longer limited to ${shown(before)}`, ofKind: true }];
  const missing = (from: unknown, other: unknown): unknown[] => {
    const has = new Set(arrayOf(other).map(canonical));
    return arrayOf(from).filter((one) => !has.has(canonical(one)));
  };
  const [lost, gained] = [missing(before, after), missing(after, before)];
  return [
    ...(lost.length > 0
      ? [{ effect: "narrowed", words: `can no longer be ${shown(lost)}`, ofKind: true } as const]
      : []),
    ...(gained.length > 0
      ? [{ effect: "widened", words: `can now also be ${shown(gained)}`, ofKind: true } as const]
      : []),
  ];
};

const each = (keywords: string, rule: Rule): Array<[string, Rule]> =>
  keywords.split(" ").map((keyword) => [keyword, rule]);

const RULES = new Map<string, Rule>([
  ["type", type],
  ["enum", values],
  ["multipleOf", multipleOf],
  ...each("minimum exclusiveMinimum", bound(-Number.MAX_VALUE, 1)),
  ...each("minLength minItems minProperties", bound(0, 1)),
  ...each("maximum exclusiveMaximum maxLength maxItems maxProperties", bound(Number.MAX_VALUE, -1)),
  ...each(
    "pattern format uniqueItems not if then else contains dependentRequired dependentSchemas patternProperties",
    condition,
  ),
]);

/** How one keyword differs. `type` and `enum` must be lists. */
export function shiftsOf(keyword: string, before: JsonObject, after: JsonObject): Shift[] {
  if (canonical([keyword in before, before[keyword]]) === canonical([keyword in after, after[keyword]])) return [];
  const rule = RULES.get(keyword);
  return (
    rule?.(before[keyword], after[keyword], keyword) ?? [
      { effect: "other", words: fromTo(visible(clip(keyword, 60)), before[keyword], after[keyword]) },
    ]
  );
}
