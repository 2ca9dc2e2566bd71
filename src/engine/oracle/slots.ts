// Where in a reply or a record each variable word stands, so that the same place can be found in another.
import { isObject, parseJson } from "../base/json.js";
import { TOKEN } from "../base/tokens.js";

/** A word that may differ from call to call: a token, or one with a digit. */
export interface Slotted {
  /** The keys that lead to it and, in prose, the plain word before it. The items of a list share one. */
  slot: string;
  /** The last of those, in lower case. */
  label: string;
  word: string;
  isToken: boolean;
}

const WORD = /[\p{L}\p{N}_]+(?:-[\p{L}\p{N}_]+)*(?:\.\d+)?/gu;
/** Two readings of a clock can agree by chance. */
const TIME = /\d{4}[-/]\d\d[-/]\d\d[T_]?[\d:.Z+-]*|\b\d\d?:\d\d[\d:.]*|\b\d{10,}(?:\.\d+)?\b(?!-)/g;

const varies = (word: string): boolean => /\d/.test(word);

function inProse(text: string, path: readonly string[]): Slotted[] {
  return text.split("\n").flatMap((line) => {
    let before: string[] = [];
    return (line.replace(TIME, " ").match(WORD) ?? []).flatMap((word) => {
      if (!varies(word)) before = [word];
      const steps = [...path, ...before];
      const place = { slot: steps.join("."), label: steps.at(-1)?.toLowerCase() ?? "" };
      const tokens = (word.match(TOKEN) ?? []).map((token) => ({ ...place, word: token.toLowerCase(), isToken: true }));
      return tokens.length > 0 || !varies(word) ? tokens : { ...place, word, isToken: false };
    });
  });
}

/** Of a JSON value or a text, which may itself be JSON. */
export function slotsOf(value: unknown, path: readonly string[] = []): Slotted[] {
  if (Array.isArray(value)) return value.flatMap((item) => slotsOf(item, path));
  if (isObject(value)) {
    return Object.entries(value).flatMap(([key, item]) =>
      varies(key) ? [...inProse(key, path), ...slotsOf(item, [...path, "*"])] : slotsOf(item, [...path, key]),
    );
  }
  const inside = typeof value === "string" && /^\s*[{[]/.test(value) ? parseJson(value) : undefined;
  return inside === undefined ? inProse(String(value ?? ""), path) : slotsOf(inside, path);
}

/** The distinct words at one slot. */
export function wordsAt(all: readonly Slotted[], slot: string): string[] {
  return [...new Set(all.flatMap((one) => (one.slot === slot ? one.word : [])))];
}
