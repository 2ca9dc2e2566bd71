// What is wrong with a state whatever the calls were: it cannot be read, or what was there before them has gone.

import { quote } from "../../base/quote.js";
import { type History, isPlain, type Observation, seededFiles, setupOf } from "../../model/history.js";
import type { Baseline } from "../baseline.js";
import { decodeJson } from "../decoders/json.js";
import { seededWords } from "../inference/parts.js";
import type { Samples } from "../inference/samples.js";
import { describeFeature, type Feature } from "../measure.js";
import { marksOfText } from "../replies.js";
import { plannedWords, valuesIn } from "../words.js";
import type { Mismatch } from "./mismatch.js";
import type { Situation } from "./situation.js";

const expected = "The state can be read, as in the controls.";

/** The error that the observer gave, unless the controls show it to be a normal state. */
export function observerError(history: History, state: Observation, { normalErrors }: Baseline): string | undefined {
  const isNormal = (text: string): boolean =>
    normalErrors.some((errors) => errors.matches(marksOfText(text, history.dir)));
  return state.parts.find(({ failed, text }) => failed && !isNormal(text))?.text;
}

export function unreadable(error: string, { calls }: Situation): Mismatch {
  return {
    kind: "damaged",
    expected,
    observed: `Reading it fails: ${quote(error)}`,
    calls,
    parts: [],
    extent: "stored-data",
  };
}

function dataSources({ tokens, amounts }: Baseline): Set<string> {
  const places = [
    ...tokens.flatMap((part) => part.places),
    ...amounts.flatMap(({ feature, role }) => (role === "unclear" ? [] : feature.place)),
  ];
  return new Set(places.flatMap(({ source, ownFile }) => (ownFile ? [] : source)));
}

/** A document of the data that is no longer JSON. Before any write is acknowledged, it may be empty. */
export function brokenDocument(
  history: History,
  state: Observation,
  situation: Situation,
  samples: Samples,
): Mismatch | undefined {
  const { reader, sources } = samples;
  if (!reader.byFiles && !situation.calls.every(isPlain)) return undefined;
  const held = dataSources(situation.baseline);
  for (const { name, n, format } of reader.changes(history, state)) {
    const source = format === "text" ? reader.sourceOf(history, name) : undefined;
    if (source === undefined || n !== undefined || !held.has(source) || !sources.documents.has(source)) continue;
    const { text = "", failed } = reader.partsOf(history, state).find((part) => part.name === name) ?? {};
    if (failed || (text.trim() === "" && situation.acknowledged.length === 0)) continue;
    const observed = `${quote(name)} is no longer JSON: ${quote(text, 120)}`;
    return {
      kind: "damaged",
      expected,
      observed,
      calls: situation.calls,
      parts: reader.byFiles ? [name] : [],
      extent: "stored-data",
    };
  }
  return undefined;
}

/** Awkward text that went unescaped into a file of JSON lines. A line that a kill cut short is another matter. */
export function brokenLine(
  history: History,
  state: Observation,
  { acknowledged, baseline, forced }: Situation,
  { reader, sources }: Samples,
): Mismatch | undefined {
  const call = acknowledged.find((one) => !isPlain(one));
  if (!call || forced || !reader.byFiles) return undefined;
  // Beside other data, such a file is a log.
  if (!baseline.tokens.every(({ appendOnly }) => appendOnly)) return undefined;
  const held = dataSources(baseline);
  for (const { name, text } of reader.partsOf(history, state)) {
    const source = reader.sourceOf(history, name);
    if (!held.has(source) || !sources.json.has(source) || decodeJson(text) !== undefined) continue;
    const line = text.split("\n").find((one) => one.includes(call.token) && decodeJson(one) === undefined);
    if (line === undefined) continue;
    const observed = `A line of ${quote(name)} is not JSON, as all are in the controls: ${quote(line, 120)}`;
    return { kind: "damaged", expected, observed, calls: [call], parts: [name], extent: "stored-data" };
  }
  return undefined;
}

/** What setup wrote and what the plan's files held, where no control's call takes any of it away. */
export function earlierDataLost(
  history: History,
  { measure, baseline }: Situation,
  samples: Samples,
): Mismatch | undefined {
  const gone = [...measure.amounts].flatMap(([feature, value]) =>
    feature.kind === "word" && value < 0 ? feature : [],
  );
  if (gone.length === 0) return undefined;
  const setup = setupOf(history).map((call) => call.arguments);
  const fromSetup = plannedWords(valuesIn(setup), history.dir);
  const isPlanned = ({ label }: Feature): boolean => fromSetup.has(label) || seededWords(history).has(label);
  const shrinking = new Set(
    samples.all.flatMap(({ amounts }) =>
      [...amounts].flatMap(([{ place, kind }, value]) => (kind === "word" && value < 0 ? place : [])),
    ),
  );
  const held = new Set(
    [...baseline.tokens, ...baseline.amounts.map(({ feature }) => feature.place)].map(({ source }) => source),
  );
  const seeded = Object.keys(seededFiles(history));
  for (const name of samples.reader.byFiles ? seeded : []) held.add(samples.reader.sourceOf(history, name));
  // A word that has only moved, as when awkward text changes the layout, is not gone.
  const moved = new Set(
    [...measure.amounts].flatMap(([{ label, kind, place }, value]) =>
      kind === "word" && value > 0 && held.has(place.source) ? label : [],
    ),
  );
  const lost = gone.filter(
    (feature) =>
      isPlanned(feature) &&
      !moved.has(feature.label) &&
      !shrinking.has(feature.place) &&
      (held.has(feature.place.source) || !samples.sources.changed.has(feature.place.source)),
  );
  const feature = lost.find(({ label }) => fromSetup.has(label)) ?? lost[0];
  if (!feature) return undefined;
  const what = fromSetup.has(feature.label) ? "What the setup calls wrote" : "What the plan's files held";
  return {
    kind: fromSetup.has(feature.label) ? "lost" : "damaged",
    expected: `${what} is still there, as in every control.`,
    observed: `Some of it is gone: ${describeFeature(feature)} has fallen.`,
    calls: history.calls,
    parts: [],
    extent: "stored-data",
  };
}
