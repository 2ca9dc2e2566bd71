// Two records from one call. A series that always does it would otherwise be the measure of what is right.
import { isObject } from "../base/json.js";
import { type Call, callsOf, type History, isPlain } from "../model/history.js";
import type { Baseline } from "./baseline.js";
import type { Mismatch } from "./comparison/situation.js";
import { agreedFeatures } from "./inference/samples.js";
import type { Place } from "./places.js";
import { settledReadings } from "./reader.js";
import { isNumeral, valuesIn, wordsOf } from "./words.js";

/** Whether the call itself asks for several of something. */
function asksForCopies({ arguments: given, token }: Call, copies: number): boolean {
  const hasList = (value: unknown): boolean =>
    Array.isArray(value)
      ? value.length > 1 || value.some(hasList)
      : isObject(value) && Object.values(value).some(hasList);
  return hasList(given) || valuesIn(given).includes(copies) || JSON.stringify(given).split(token).length > 2;
}

/** Equal but for what differs by chance, and at most one number that counts up, as an id does. */
function areTwins(a: unknown, b: unknown, dir: string, isChance: (word: string) => boolean): boolean {
  const keys = (record: unknown): string => (isObject(record) ? Object.keys(record).join() : "");
  const [first = [], second = []] = [a, b].map((record) =>
    valuesIn(record).flatMap((value) => wordsOf(String(value), dir)),
  );
  const [own = [], other = []] = [first, second].map((words) =>
    words.filter((word) => isNumeral(word) || !isChance(word)),
  );
  const differing = own.flatMap((word, index) =>
    word === other[index] ? [] : Math.abs(Number(word) - Number(other[index])),
  );
  return (
    keys(a) === keys(b) && own.length === other.length && differing.length <= 1 && differing.every((gap) => gap === 1)
  );
}

export function twinRecordsIn(history: History, { samples, tokens }: Baseline): Mismatch | undefined {
  const state = settledReadings(history).findLast(({ label }) => label !== "restarted");
  if (!samples || !state || !tokens.some(({ most }) => most > 1)) return undefined;
  const { reader } = samples;
  const steady = new Set(agreedFeatures(samples).map(({ label }) => label));
  const isChance = (word: string): boolean => samples.firsts.length > 1 && !steady.has(word) && !word.startsWith("§");
  const added = reader
    .changes(history, state)
    .flatMap(({ changes }) => changes)
    .flatMap((change) =>
      change.kind !== "value" && change.sign > 0 && (change.kind === "record" || isObject(change.record))
        ? { place: reader.measurer.placeOf(change, history.dir), record: change.record }
        : [],
    );
  for (const call of callsOf(history).filter((one) => isPlain(one) && one.attempts.length === 1)) {
    const holds = (record: unknown): boolean =>
      (typeof record === "object" && record !== null ? Object.values(record) : [record]).some(
        (value) => typeof value === "string" && value.includes(call.token),
      );
    const own = new Map<Place, unknown[]>();
    for (const { place, record } of added.filter((one) => holds(one.record)))
      own.set(place, [...(own.get(place) ?? []), record]);
    for (const [place, [first, ...others]] of own) {
      const part = tokens.find(({ source, most }) => source === place.source && most > 1);
      if (!part || others.length === 0 || asksForCopies(call, others.length + 1)) continue;
      if (!others.every((other) => areTwins(first, other, history.dir, isChance))) continue;
      // A line that is the token alone may be in two lists. Twins follow each other, or each is a block.
      const isBare = (text: string): boolean => text.trim() === call.token;
      const areNeighbours =
        state.parts.filter(({ text }) => isBare(text)).length > 1 ||
        state.parts.some(({ text }) => new RegExp(`${call.token}\\s+${call.token}`).test(text));
      const isProse =
        typeof first === "string" &&
        !(isBare(first) && areNeighbours) &&
        !reader.changes(history, state).every(({ format }) => format !== "text");
      return {
        kind: "duplicated",
        expected: "One call makes one record.",
        observed: `Call ${call.n}, sent once, made ${others.length + 1} records that are alike in ${JSON.stringify(part.name)}.`,
        calls: [call],
        parts: [part.name],
        // Prose may name a record twice, and a log may too.
        twoReadings:
          isProse || (reader.byFiles && tokens.some((other) => other.source !== part.source && other.most === 1)),
      };
    }
  }
  return undefined;
}
