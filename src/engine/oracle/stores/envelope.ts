// What a reply says around its records, and whether that tells of more than it lists. No word or field is known by name.
import { isObject } from "../../base/json.js";
import { normalize } from "../../base/mask.js";
import { TOKEN } from "../../base/tokens.js";
import type { Source } from "../../model/history.js";
import { decodeNested } from "../decoders/text.js";
import { isNumeral, wordsOf } from "../words.js";
import { tokensIn } from "./shown.js";

/** So many siblings of one shape are records, or lines of records. */
const ALIKE = 3;

export interface Envelope {
  /** For each field, the words that it holds, with `#` for any that has a digit. */
  words: Map<string, Set<string>>;
  /** By field, and in a text by the words before it. */
  numbers: Map<string, number>;
}

const callsIn = (value: unknown): string[] => [...new Set(tokensIn(JSON.stringify(value) ?? ""))];

/** A record's keys; or a line's first word and its punctuation. */
function shapeOf(value: unknown): string {
  if (typeof value !== "string") return isObject(value) ? Object.keys(value).join() : typeof value;
  const first = /[\p{L}\p{N}]+/u.exec(value)?.[0] ?? "";
  return `${/\d/.test(first) ? "#" : first} ${value.replace(/[\p{L}\p{N} ]+/gu, "w")}`;
}

/** The children that are no records. Of those that show the same call, the first is its record: a cursor may name it too. */
function besideRecords(children: Array<[string, unknown]>, isList: boolean): Array<[string, unknown]> {
  const held = children.map(([key, child]) => callsIn([key, child]));
  const singles = held.filter(({ length }) => length === 1).length;
  const shapes = new Map<string, number>();
  for (const [, child] of children) shapes.set(shapeOf(child), (shapes.get(shapeOf(child)) ?? 0) + 1);
  // A text that is cut to a length has its remark wherever the cut fell, which may be on a record's own line.
  const endsInRemark = (child: unknown, index: number): boolean =>
    typeof child === "string" &&
    index === children.length - 1 &&
    singles > ALIKE &&
    [...shapes].every(([shape, times]) => times < ALIKE || !shape.startsWith(shapeOf(child)));
  const seen = new Set<string>();
  return children.filter(([, child], index) => {
    const [token, ...others] = held[index] ?? [];
    if (others.length > 0 || (!isList && singles < ALIKE)) return true;
    const isFirst = token !== undefined && seen.size < seen.add(token).size && !endsInRemark(child, index);
    const isAlike = (shapes.get(shapeOf(child)) ?? 0) >= ALIKE && (isList || typeof child === "object");
    return !isFirst && !isAlike;
  });
}

export function envelopeOf(parts: readonly Source[], dir: string): Envelope {
  const envelope: Envelope = { words: new Map(), numbers: new Map() };
  const take = (field: string, text: string): void => {
    const words = envelope.words.get(field) ?? new Set<string>();
    envelope.words.set(field, words);
    const normal = normalize(text, dir);
    // An ellipsis, and an id that is masked, say something though they are no words.
    for (const sign of normal.match(/…|\.\.\.|~/g) ?? []) words.add(sign);
    let label = "";
    for (const word of wordsOf(text, dir)) {
      if (isNumeral(word)) envelope.numbers.set(`${field} ${label}`, Number(word));
      label = /\d/.test(word) ? `${label} #` : word;
      words.add(/\d/.test(word) ? "#" : word);
    }
  };
  const visit = (field: string, value: unknown): void => {
    const nested = typeof value === "string" ? decodeNested(value) : value;
    if (Array.isArray(nested) || isObject(nested)) {
      const isList = Array.isArray(nested);
      const children = Object.entries(nested);
      // A reply's only block is no record of a list.
      for (const [key, child] of children.length === 1 ? children : besideRecords(children, isList))
        visit(isList ? field : `${field}.${normalize(key, dir)}`, child);
      return;
    }
    // Of a list on one line, only what stands before its first call and after its last.
    const pieces = String(value).split(new RegExp(TOKEN.source.replace(/[()]/g, ""), "i"));
    take(field, pieces.length > 2 ? `${pieces[0]} ${pieces.at(-1)}` : String(value));
  };
  for (const name of new Set(parts.map((part) => part.name)))
    visit(
      name,
      parts.flatMap((part) => (part.name === name ? part.text : [])),
    );
  return envelope;
}

/**
 * Whether `long` tells of more than it lists. `short` are the envelopes of whole lists, the longest last; `added` is how
 * many calls were made beyond that one's. It does if it has a field, a flag or a word that they all lacked, a number that
 * went up by one for each call, or another value for a number that they all agreed on.
 */
export function tellsOfMore(long: Envelope, short: readonly Envelope[], added: number): boolean {
  const last = short.at(-1);
  const wordsAt = ({ words }: Envelope, field: string): string => [...(words.get(field) ?? [])].sort().join(" ");
  const hasNewWord = [...long.words].some(([field, words]) => {
    if (!short.some((one) => one.words.has(field))) return true;
    const isSteady = short.every((one) => last && wordsAt(one, field) === wordsAt(last, field));
    return isSteady && [...words].some((word) => !last?.words.get(field)?.has(word));
  });
  const hasTellingNumber = [...long.numbers].some(([field, value]) => {
    const was = last?.numbers.get(field);
    if (was === undefined) return true;
    return value - was === added || (value !== was && short.every(({ numbers }) => numbers.get(field) === was));
  });
  return hasNewWord || hasTellingNumber;
}
