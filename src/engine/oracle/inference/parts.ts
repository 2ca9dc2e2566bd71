// Sorts all that calls change into the parts that are judged and those that are not.

import { callsOf, type History, seededFiles } from "../../model/history.js";
import type { StateSummary } from "../../model/summary.js";
import { isNumber } from "../measure.js";
import { asGlob } from "../places.js";
import { numberIn, plannedWords, valuesIn } from "../words.js";
import { type Amount, type Given, inferAmounts } from "./amounts.js";
import type { Parts } from "./models.js";
import type { Controls, Samples } from "./samples.js";
import { inferTokenParts } from "./token-parts.js";

export interface InferredParts extends Parts {
  ignored: StateSummary["ignored"];
  /** A file that holds the data, as far as can be told, and cannot be decoded. */
  undecodable?: string;
}

export function givenIn({ once, series, reversed }: Controls, isolated: boolean): Given {
  const histories = [once, series, reversed].filter((history) => history !== undefined);
  const words = histories.flatMap(({ calls, dir }) => [
    ...plannedWords(valuesIn(calls.map((call) => call.arguments)), dir),
  ]);
  const [first, second] = series ? callsOf(series) : [];
  const shapeOf = (call: typeof first): string =>
    JSON.stringify(call?.arguments ?? {}).replaceAll(call?.token ?? "", "");
  return {
    words: new Set([...words, ...seededWords(once)]),
    numbers: numbersIn(once),
    callsDiffer: shapeOf(first) !== shapeOf(second),
    isolated,
  };
}

/** The numbers in the first call's arguments. */
export function numbersIn(history: History | undefined): number[] {
  return valuesIn(history && callsOf(history)[0]?.arguments).flatMap((value) => numberIn(value) ?? []);
}

const seeded = new WeakMap<object, Set<string>>();

/** The words of the plan's `files` and template, which may be large. */
export function seededWords(history: History | undefined): ReadonlySet<string> {
  if (!history) return new Set();
  // Every trial of a scenario begins with the same files.
  const key = history.scenario ?? history;
  const words = seeded.get(key) ?? plannedWords(Object.values(seededFiles(history)), "");
  seeded.set(key, words);
  return words;
}

/** A file of lines that grows with a start, or with a request that writes nothing, unless the plan names it as the state. */
function logsIn({ sources }: Samples, once: History | undefined): Set<string> {
  const named = once?.scenario?.observe?.files?.replace(/^(\{\{dir\}\}|\.)\//, "");
  const growing = [...sources.growsWhenIdle, ...sources.growsAtRestart];
  return new Set(growing.filter((source) => sources.appendOnly.has(source) && source !== named));
}

/** A read-only tool may write a log or a cache, and may count its own uses. */
function withoutSideEffects({ tokens, amounts }: Parts, byFiles: boolean): Parts {
  const isState = ({ role, feature }: Amount): boolean => role === "data" || !isNumber(feature);
  return byFiles ? { tokens: [], amounts: [] } : { tokens, amounts: amounts.filter(isState) };
}

export function inferParts(samples: Samples, controls: Controls, isolated: boolean, readOnly: boolean): InferredParts {
  const { sources, reader } = samples;
  const logs = logsIn(samples, controls.once);
  const { parts: tokens, passedOver } = inferTokenParts(samples, logs);
  const counted = inferAmounts(samples, givenIn(controls, isolated), tokens, logs);
  // A backup holds the records' other fields too, and a call late.
  const copies = new Set(reader.byFiles ? passedOver.map(({ place }) => place.source) : []);
  for (const { source } of tokens) copies.delete(source);
  const amounts = counted.amounts.filter(({ feature, inPlace }) => inPlace || !copies.has(feature.place.source));

  const held = new Set([...tokens, ...amounts.map(({ feature }) => feature.place)].map(({ name }) => name));
  const unclear = amounts
    .filter(({ role, inPlace }) => role === "unclear" && inPlace)
    .filter(({ feature }) => !tokens.some(({ name }) => name === feature.place.name));
  const ignored = [
    ...[...logs].map((source) => ({ part: asGlob(source), reason: "A log: it grows with no write." })),
    ...[...sources.opaque.values()].map((part) => ({ part, reason: "It cannot be decoded." })),
    ...passedOver.map(({ place: { source, name }, reason }) => ({
      part: copies.has(source) ? asGlob(source) : name,
      reason,
    })),
    ...unclear.map(({ feature }) => ({
      part: feature.place.name,
      reason: "It may be bookkeeping, so a difference in it is a warning.",
    })),
    ...counted.passedOver.flatMap(({ feature: { place }, reason }) =>
      held.has(place.name) ? [] : { part: place.name, reason },
    ),
  ];

  // Beside a file that cannot be decoded, lines that are only added to may be all that is not the data.
  const [undecodable] = sources.opaque.values();
  const data = [...tokens, ...amounts.filter(({ role }) => role === "data")];
  if (undecodable !== undefined && data.every(({ appendOnly }) => appendOnly))
    return { tokens: [], amounts: [], ignored, undecodable };
  return { ...(readOnly ? withoutSideEffects({ tokens, amounts }, reader.byFiles) : { tokens, amounts }), ignored };
}
