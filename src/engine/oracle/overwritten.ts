// What the plan had put into the state, and a call's token has taken the place of.
import { type Call, type History, type Observation, seededFiles, setupOf } from "../model/history.js";
import type { Change } from "./diff.js";
import { valuesIn } from "./words.js";

export interface Overwritten {
  from: string;
  /** Those of its words that setup or the plan's files gave, and that are now nowhere in the state. */
  words: string[];
}

/** The words in a value's texts, as they are written. */
export const writtenWords = (value: unknown): string[] =>
  valuesIn(value).flatMap((one) => (typeof one === "string" && one.match(/[\p{L}\p{N}_]+/gu)) || []);

export const wordsInState = ({ parts }: Observation): Set<string> =>
  new Set(writtenWords(parts.map(({ text }) => text.replace(/\\[nrt]/g, " "))));

export function overwrittenBy(
  call: Call,
  changes: readonly Change[],
  history: History,
  state: Observation,
): Overwritten[] {
  const replaced = changes.flatMap((change) =>
    change.kind === "value" && typeof change.from === "string" && String(change.to).includes(call.token)
      ? { from: change.from }
      : [],
  );
  if (replaced.length === 0) return [];
  const planned = new Set(writtenWords([setupOf(history).map((step) => step.arguments), seededFiles(history)]));
  if (!replaced.some(({ from }) => writtenWords(from).some((word) => planned.has(word)))) return [];
  const [left, given] = [wordsInState(state), new Set(writtenWords(call.arguments))];
  const isLost = (word: string): boolean => planned.has(word) && !left.has(word) && !given.has(word);
  return replaced
    .map((one) => ({ ...one, words: writtenWords(one.from).filter(isLost) }))
    .filter(({ words }) => words.length > 0);
}
