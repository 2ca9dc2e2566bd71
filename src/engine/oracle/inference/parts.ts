// Sorts all that calls change into the parts that are judged and those that are not.
import { callsOf, type History } from "../../model/history.js";
import { hint } from "../../model/mcp.js";
import type { StateSummary } from "../../model/summary.js";
import { numberIn, plannedWords, valuesIn } from "../words.js";
import { type Given, inferAmounts } from "./amounts.js";
import type { Parts } from "./models.js";
import type { Controls, Samples } from "./samples.js";
import { inferTokenParts } from "./token-parts.js";

export interface InferredParts extends Parts {
  ignored: StateSummary["ignored"];
  /** A file that holds the data, as far as can be told, and cannot be decoded. */
  undecodable?: string;
}

function givenIn({ once, series, reversed }: Controls, isolated: boolean): Given {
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

/** The words of the plan's `files`, which may be large. */
export function seededWords(history: History | undefined): ReadonlySet<string> {
  const files = history?.scenario?.files ?? {};
  const words = seeded.get(files) ?? plannedWords(Object.values(files), "");
  seeded.set(files, words);
  return words;
}

export function inferParts(
  samples: Samples,
  controls: Controls,
  isolated: boolean,
  tool: Parameters<typeof hint>[0],
): InferredParts {
  const { sources, reader } = samples;
  const given = givenIn(controls, isolated);
  const infer = (
    logs: ReadonlySet<string>,
  ): ReturnType<typeof inferTokenParts> & Pick<Parts, "amounts"> & { noise: InferredParts["ignored"] } => {
    const isLog = (source: string): boolean => logs.has(source);
    const found = inferTokenParts(samples, isLog);
    const { amounts, passedOver } = inferAmounts(samples, given, found.parts, isLog);
    return {
      ...found,
      amounts,
      noise: passedOver.map(({ feature, reason }) => ({ part: feature.place.name, reason })),
    };
  };

  // What grows with a request that writes nothing is a log. So is what grows at a start, if the data is elsewhere.
  const logs = new Set([...sources.growsWhenIdle].filter((source) => sources.appendOnly.has(source)));
  const likely = new Set([...logs, ...[...sources.growsAtRestart].filter((source) => sources.appendOnly.has(source))]);
  let found = infer(likely);
  const hasData = found.parts.length > 0 || found.amounts.some(({ standing }) => standing === "data");
  if (hasData) for (const source of likely) logs.add(source);
  else if (likely.size > logs.size) found = infer(logs);

  const tokens = found.parts;
  // A backup holds the records' other fields too, and a call late.
  const copies = new Set(reader.byFiles ? found.passedOver.map(({ place }) => place.source) : []);
  for (const { source } of tokens) copies.delete(source);
  const amounts = found.amounts.filter(({ feature, inPlace }) => inPlace || !copies.has(feature.place.source));
  const whole = (source: string): string => source.replace(/§\w+§|~/g, "*");
  const ignored = [
    ...[...logs].map((source) => ({ part: whole(source), reason: "A log: it grows with no write." })),
    ...[...sources.opaque.values()].map((part) => ({ part, reason: "It cannot be decoded." })),
    ...found.passedOver.map(({ place, reason }) => ({
      part: reader.byFiles && copies.has(place.source) ? whole(place.source) : place.name,
      reason,
    })),
    ...amounts
      .filter(({ standing, inPlace }) => standing === "unclear" && inPlace)
      .map(({ feature }) => ({
        part: feature.place.name,
        reason: "It may be bookkeeping, so a difference in it is a warning.",
      })),
    ...found.noise.filter(
      ({ part }) =>
        ![...tokens.map(({ name }) => name), ...amounts.map(({ feature }) => feature.place.name)].includes(part),
    ),
  ];

  const [opaque] = sources.opaque.values();
  const onlyLogs = [...tokens, ...amounts.filter(({ standing }) => standing === "data")].every(
    (part) => part.appendOnly,
  );
  if (opaque !== undefined && onlyLogs) return { tokens: [], amounts: [], ignored, undecodable: opaque };
  // What a read-only tool changes in the files may be a log or a cache, and what it counts may be its own uses.
  if (!hint(tool, "readOnlyHint")) return { tokens, amounts, ignored };
  if (reader.byFiles) return { tokens: [], amounts: [], ignored };
  return {
    tokens,
    amounts: amounts.filter(
      ({ standing, feature }) => standing === "data" || feature.kind === "word" || feature.kind === "records",
    ),
    ignored,
  };
}
