// Two records from one call. A series that always does it would otherwise be the measure of what is right.
import { isContainer, isObject } from "../base/json.js";
import { quote } from "../base/quote.js";
import { type Call, callsOf, type History, isPlain, type Observation } from "../model/history.js";
import type { Baseline } from "./baseline.js";
import type { Mismatch } from "./comparison/mismatch.js";
import { agreedFeatures, type Samples } from "./inference/samples.js";
import { countIn, type TokenPart } from "./inference/token-parts.js";
import type { Place } from "./places.js";
import { settledReadings } from "./reader.js";
import { isNumeral, valuesIn, wordsOf } from "./words.js";

/** A new record that holds a call's token, as its words less those that differ by chance. */
interface Row {
  call: Call;
  record: unknown;
  words: string[];
}

function rowsByPlace(history: History, state: Observation, samples: Samples): Map<Place, Row[]> {
  const { reader } = samples;
  const steady = new Set(agreedFeatures(samples).map(({ label }) => label));
  const isTelling = (word: string): boolean =>
    samples.firsts.length < 2 || steady.has(word) || word.startsWith("§") || isNumeral(word);
  const calls = callsOf(history).filter((call) => isPlain(call) && call.attempts.length === 1);
  const rows = new Map<Place, Row[]>();
  for (const change of reader.changes(history, state).flatMap(({ changes }) => changes)) {
    if (change.kind === "value" || change.sign < 0 || (change.kind === "key" && !isObject(change.record))) continue;
    const { record } = change;
    const fields = isContainer(record) ? Object.values(record) : [record];
    const call = calls.find(({ token }) => fields.some((field) => typeof field === "string" && field.includes(token)));
    if (!call) continue;
    const words = valuesIn(record).flatMap((value) => wordsOf(String(value), history.dir).filter(isTelling));
    const keys = isObject(record) ? Object.keys(record).join().replaceAll(call.token, "") : "";
    const place = reader.measurer.placeOf(change, history.dir);
    rows.set(place, [...(rows.get(place) ?? []), { call, record, words: [keys, ...words] }]);
  }
  return rows;
}

/** Equal but for their ids. An id never repeats from call to call, where a page number or a step does. */
function areTwins(own: readonly Row[], all: readonly Row[]): boolean {
  const [first = []] = own.map(({ words }) => words);
  const isId = (index: number): boolean => {
    const column = all.map(({ words }) => words[index] ?? "");
    return all.length > own.length && column.every(isNumeral) && new Set(column).size === all.length;
  };
  return own.every(
    ({ words }) => words.length === first.length && words.every((word, index) => word === first[index] || isId(index)),
  );
}

/** Whether the call itself may ask for that many: by a list of that length, by a number, or by giving its token twice. */
function asksForCopies(
  { arguments: given, token }: Call,
  copies: number,
  part: TokenPart,
  { varied }: Samples,
): boolean {
  const hasList = (value: unknown): boolean =>
    Array.isArray(value)
      ? value.length === copies || value.some(hasList)
      : isObject(value) && Object.values(value).some(hasList);
  const followsNoNumber =
    varied.length > 0 && varied.every((measure) => countIn(measure, part.places, 1) === part.most);
  const byNumber = valuesIn(given).includes(copies) && !followsNoNumber;
  return hasList(given) || byNumber || JSON.stringify(given).split(token).length > 2;
}

/** Prose may name a record twice, and a line that is the token alone may be in two lists. Twins follow each other. */
function isProse({ call: { token }, record }: Row, history: History, state: Observation, { reader }: Samples): boolean {
  const isBare = (text: string): boolean => text.trim() === token;
  const areNeighbours =
    state.parts.filter(({ text }) => isBare(text)).length > 1 ||
    state.parts.some(({ text }) => new RegExp(`${token}\\s+${token}`).test(text));
  const inText = reader.changes(history, state).some(({ format }) => format === "text");
  return typeof record === "string" && inText && !(isBare(record) && areNeighbours);
}

export function twinRecordsIn(history: History, { samples, tokens }: Baseline): Mismatch | undefined {
  const state = settledReadings(history).findLast(({ label }) => label !== "restarted");
  if (!samples || !state || !tokens.some(({ most }) => most > 1)) return undefined;
  for (const [place, rows] of rowsByPlace(history, state, samples)) {
    const part = tokens.find(({ source, most }) => source === place.source && most > 1);
    for (const row of part ? rows : []) {
      const own = rows.filter(({ call }) => call === row.call);
      if (!part || own.length < 2 || !areTwins(own, rows) || asksForCopies(row.call, own.length, part, samples))
        continue;
      const mayBeLog =
        samples.reader.byFiles && tokens.some(({ source, most }) => source !== part.source && most === 1);
      return {
        kind: "duplicated",
        expected: "One call makes one record.",
        observed: `Call ${row.call.n}, sent once, made ${own.length} records that are alike in ${quote(part.name)}.`,
        calls: [row.call],
        parts: [part.name],
        twoReadings: mayBeLog || isProse(row, history, state, samples),
      };
    }
  }
  return undefined;
}
