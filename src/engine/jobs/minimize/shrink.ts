// Delta debugging. Each function returns the smallest value that it found for which `holds` still does.

import { isObject } from "../../base/json.js";
import { SchemaNode } from "../../base/schema-walk.js";

export type Holds<T> = (candidate: T) => Promise<boolean>;

/** Drops halves, then quarters, down to single items. What `needed` picks is never dropped. */
export async function shrinkList<T>(
  items: readonly T[],
  holds: Holds<T[]>,
  needed: (item: T) => boolean = () => false,
): Promise<T[]> {
  const all = items.map((item) => ({ item, needed: needed(item) }));
  let loose = all.filter((one) => !one.needed);
  const keeping = (kept: typeof loose): T[] => {
    const chosen = new Set(kept);
    return all.filter((one) => one.needed || chosen.has(one)).map(({ item }) => item);
  };
  for (
    let size = Math.ceil(loose.length / 2);
    size >= 1;
    size = size === 1 ? 0 : Math.ceil(Math.min(size, loose.length) / 2)
  ) {
    for (let start = 0; start < loose.length; ) {
      // Dropping everything is tried last: it seldom holds, and a flaky failure makes each miss costly.
      const without = loose.toSpliced(start, size);
      if ((without.length > 0 || size === 1) && (await holds(keeping(without)))) loose = without;
      else start += size;
    }
  }
  return keeping(loose);
}

export const LINES: RegExp = /[^\n]*\n|[^\n]+/g;
export const WORDS: RegExp = /[^\s,;]*[\s,;]+|[^\s,;]+/g;
export const CHARACTERS: RegExp = /[^\n]\n?|\n/gu;

/** Shrinks by each kind of piece in turn. A text that is one piece is left to the next kind. */
export async function shrinkText(text: string, holds: Holds<string>, kinds: readonly RegExp[]): Promise<string> {
  let best = text;
  for (const kind of kinds) {
    const pieces = best.match(kind) ?? [];
    if (pieces.length > 1) best = (await shrinkList(pieces, (kept) => holds(kept.join("")))).join("");
  }
  return best;
}

/** Drops entries, then shrinks each value that is left. */
export async function shrinkRecord<T>(
  record: Readonly<Record<string, T>>,
  holds: Holds<Record<string, T>>,
  shrinkValue: (value: T, holds: Holds<T>, key: string) => Promise<T>,
  needed?: (entry: [string, T]) => boolean,
): Promise<Record<string, T>> {
  const kept = await shrinkList(Object.entries(record), (entries) => holds(Object.fromEntries(entries)), needed);
  let best = Object.fromEntries(kept);
  for (const [key, value] of kept)
    best = { ...best, [key]: await shrinkValue(value, (smaller) => holds({ ...best, [key]: smaller }), key) };
  return best;
}

export interface JsonRules {
  /** What the value must go on satisfying: its required properties and least lengths stay. */
  schema?: SchemaNode;
  /** Whether a part must stay. */
  mustStay?(part: unknown): boolean;
}

export async function shrinkJson(value: unknown, holds: Holds<unknown>, rules: JsonRules = {}): Promise<unknown> {
  const { mustStay = (): boolean => false } = rules;
  const schema = (rules.schema ?? SchemaNode.of({})).withoutNull();
  if (typeof value === "string") {
    const fixed =
      mustStay(value) || ["enum", "const", "pattern", "format", "minLength"].some((rule) => rule in schema.rules);
    return fixed ? value : shrinkText(value, holds, [LINES, WORDS]);
  }
  if (Array.isArray(value)) {
    const least = Number(schema.rules.minItems ?? 0);
    let best = await shrinkList(value, async (kept) => kept.length >= least && holds(kept), mustStay);
    for (const [index, item] of [...best.entries()]) {
      const within: Holds<unknown> = (smaller) => holds(best.with(index, smaller));
      best = best.with(index, await shrinkJson(item, within, { mustStay, schema: schema.item(index) }));
    }
    return best;
  }
  if (!isObject(value)) return value;
  return shrinkRecord(
    value,
    holds,
    (item, within, key) => shrinkJson(item, within, { mustStay, schema: schema.property(key) }),
    ([key, item]) => schema.required.includes(key) || mustStay(item),
  );
}
