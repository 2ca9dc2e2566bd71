// What differs between two lists of records. All later work is on this, so it costs what changed and not the state's size.
import { type BigInteger, isContainer, isObject, type JsonObject, stringifyJson } from "../base/json.js";
import { decodeNested } from "./decoders/text.js";
import type { Path } from "./path.js";

export type Leaf = string | number | BigInteger | boolean | null;

export type Change =
  /** With both `from` and `to`, the value was changed in place. */
  | { kind: "value"; path: Path; from?: Leaf; to?: Leaf }
  /** A key or a file came or went. It is the last step of the path. */
  | { kind: "key"; path: Path; sign: 1 | -1; record?: unknown }
  /** An item of a list came or went. Its values follow as changes of their own. */
  | { kind: "record"; path: Path; sign: 1 | -1; record: unknown };

/** Past this many pairs, changed records count as removed and added, which leaves every sum the same. */
const MOST_PAIRS = 2500;
const LABEL = /^[^\p{L}\p{N}]*([\p{L}\p{N}][\p{L}\p{N}_ -]{0,40})[:=]\s/u;

/** The first reading of a trial is held against every later one. */
const printed = new WeakMap<readonly unknown[], string[]>();

/** With `whole`, what came or went is one change, and its values are none. */
export function diffRecords(
  path: Path,
  before: readonly unknown[],
  after: readonly unknown[],
  whole: boolean = false,
): Change[] {
  const changes: Change[] = [];

  const walk = (at: Path, from: unknown, to: unknown, inList: boolean = false): void => {
    if (from === to || (whole && (from === undefined || to === undefined))) return;
    // A list inside a list is a row, whose columns differ in kind.
    const [a, b] = [from, to].map((value) => (inList && Array.isArray(value) ? { ...value } : value));
    const [itemsA, itemsB] = [itemsOf(a), itemsOf(b)];
    if (itemsA || itemsB) lists(at, itemsA ?? alone(a), itemsB ?? alone(b), Array.isArray(a) || Array.isArray(b));
    else if (isObject(a) || isObject(b)) {
      objects(at, isObject(a) ? a : {}, isObject(b) ? b : {});
      leaves(at, isObject(a) ? undefined : a, isObject(b) ? undefined : b);
    } else leaves(at, a, b);
  };

  const objects = (at: Path, a: JsonObject, b: JsonObject): void => {
    for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
      const [from, to] = [a, b].map((side) => (Object.hasOwn(side, key) ? side[key] : undefined));
      if (from === to) continue;
      const inner = [...at, `.${key}`];
      if (from === undefined || to === undefined)
        changes.push({ kind: "key", path: inner, sign: to === undefined ? -1 : 1, record: to ?? from });
      walk(inner, from, to);
    }
  };

  const leaves = (at: Path, from: unknown, to: unknown): void => {
    const [was, is] = [from, to].map((leaf) => (typeof leaf === "string" ? LABEL.exec(leaf)?.[1] : undefined));
    const add = (label: string | undefined, sides: { from?: unknown; to?: unknown }): void => {
      if (sides.from === undefined && sides.to === undefined) return;
      changes.push({
        kind: "value",
        path: label ? [...at, `:${label}`] : at,
        ...(sides as { from?: Leaf; to?: Leaf }),
      });
    };
    add(was, was === is ? { from, to } : { from });
    if (was !== is) add(is, { to });
  };

  const lists = (at: Path, a: readonly unknown[], b: readonly unknown[], nested: boolean): void => {
    // One document with a small change in it must not be printed to be compared.
    const [removed, added] = a.length <= 1 && b.length <= 1 ? [[...a], [...b]] : unmatched(a, b);
    for (const [from, to] of paired(removed, added)) {
      if (from === undefined || to === undefined)
        changes.push({ kind: "record", path: at, sign: to === undefined ? -1 : 1, record: to ?? from });
      walk(at, from, to, nested);
    }
  };

  lists(path, before, after, false);
  return changes;
}

const alone = (value: unknown): unknown[] => (value === undefined ? [] : [value]);

function itemsOf(value: unknown): unknown[] | undefined {
  return Array.isArray(value) ? value : typeof value === "string" ? decodeNested(value) : undefined;
}

/** What each list has that the other lacks, in any order. */
function unmatched(a: readonly unknown[], b: readonly unknown[]): [unknown[], unknown[]] {
  const before = printed.get(a) ?? a.map((item) => stringifyJson(item));
  printed.set(a, before);
  const after = b.map((item) => stringifyJson(item));
  // Most of a large list is as it was, and where it was.
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const left = new Map<string, number>();
  for (const text of before.slice(head, a.length - tail)) left.set(text, (left.get(text) ?? 0) + 1);
  const take = (text: string = ""): boolean => {
    const count = left.get(text) ?? 0;
    if (count > 0) left.set(text, count - 1);
    return count > 0;
  };
  const added = b.slice(head, b.length - tail).filter((_, index) => !take(after[head + index]));
  return [a.slice(head, a.length - tail).filter((_, index) => take(before[head + index])), added];
}

/** What a record can be recognised by after a change. Text identifies better than numbers, and early fields than late. */
function traitsOf(record: unknown): Map<string, number> {
  if (typeof record === "string")
    return new Map(record.split(/[\s,|]+/).map((word) => [word, /\p{L}/u.test(word) ? 2 : 1]));
  const fields = isContainer(record) ? Object.entries(record) : [];
  return new Map(
    fields.flatMap(([key, value], index): Array<[string, number]> => {
      if (isContainer(value)) return [[key, 0.1]];
      return [[`${key}=${value}`, (typeof value === "string" ? 2 : 1) + 0.1 / (index + 1)]];
    }),
  );
}

/** Matches each removed record with the added one that it most likely became. */
function paired(removed: unknown[], added: unknown[]): Array<[from: unknown, to: unknown]> {
  if (removed.length === 1 && added.length === 1) return [[removed[0], added[0]]];
  const partners = new Map<number, number>();
  if (removed.length > 0 && removed.length * added.length <= MOST_PAIRS) {
    const traits = added.map(traitsOf);
    const candidates = removed.map(traitsOf).flatMap((own, from) =>
      traits.map((other, to) => ({
        from,
        to,
        score: [...own].reduce((sum, [trait, weight]) => sum + (other.has(trait) ? weight : 0), 0),
      })),
    );
    const taken = new Set<number>();
    for (const { from, to, score } of candidates.sort((a, b) => b.score - a.score)) {
      if (score === 0 || partners.has(from) || taken.has(to)) continue;
      partners.set(from, to);
      taken.add(to);
    }
  }
  const changed = new Set(partners.values());
  return [
    ...removed.map((from, index): [unknown, unknown] => [from, added[partners.get(index) ?? -1]]),
    ...added.filter((_, index) => !changed.has(index)).map((to): [unknown, unknown] => [undefined, to]),
  ];
}
