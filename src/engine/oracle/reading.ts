// One reading as its changes against the trial's first. Each text is decoded once, however often it is judged.
import { groupBy } from "../base/lists.js";
import { callsOf, type History, type Observation, observation, type Source } from "../model/history.js";
import { decodeCsv } from "./decoders/csv.js";
import { type Decoded, decodeText, type Format } from "./decoders/text.js";
import { type Change, diffRecords } from "./diff.js";
import { ignoreMatcher } from "./ignore.js";
import type { SourceChanges } from "./measure.js";
import { type Path, pathOfSource } from "./path.js";

/** Stands for an observer's error where that is a normal state, as "not found" is after a delete. */
export const FAILED = "§failed§";

export interface SourceReading extends SourceChanges {
  name: string;
  /** Absent where the source is as it was, or is gone. */
  format?: Format;
}

/** The delimiter of each file, or block of a reply, that is CSV. */
export type Delimiters = (source: Source) => string | undefined;

/** The texts of one name: one for a file, one for each block of a reply. */
type Texts = readonly Source[];

const firstDecoded = new WeakMap<Source, { delimiter?: string; decoded: Decoded }>();
const known = new WeakMap<Source, { delimiter?: string; reading: SourceReading }>();
const matchers = new WeakMap<History, (path: Path) => boolean>();

function decode({ text, role, failed }: Source, delimiter: string | undefined): Decoded {
  if (failed || role === "opaque") return { format: "text", records: failed ? [FAILED] : [] };
  return delimiter ? { format: "text", records: decodeCsv(text, delimiter) } : decodeText(text);
}

/** Only a trial's first reading is kept decoded, since every other one is held against it. */
function decodeFirst(source: Source, delimiter: string | undefined): Decoded {
  const kept = firstDecoded.get(source);
  const decoded = kept && kept.delimiter === delimiter ? kept.decoded : decode(source, delimiter);
  firstDecoded.set(source, { delimiter, decoded });
  return decoded;
}

const recordsOf = (all: readonly Decoded[]): unknown[] =>
  all.length === 1 && all[0] ? all[0].records : all.flatMap(({ records }) => records);

const grouped = (sources: Texts): Map<string, Source[]> => groupBy(sources, ({ name }) => name);

/** What a per-call observer said of call `n` before any call. Where it was not asked, the first call's answer stands in. */
function answerBefore(history: History, before: Observation, n: number | undefined): Texts {
  const own = before.parts.filter((source) => source.n === n);
  if (n === undefined || own.length > 0) return own;
  const [first = "", token = ""] = [1, n].map((which) => callsOf(history).find((call) => call.n === which)?.token);
  const swap = (text: string): string => text.replaceAll(first, token);
  return before.parts.flatMap((one) => (one.n === 1 ? { ...one, name: swap(one.name), text: swap(one.text) } : []));
}

/** `view` picks what counts of a reading. */
export function readChanges(
  history: History,
  reading: Observation,
  delimiters: Delimiters,
  view: (state: Observation) => Observation = (state) => state,
): SourceReading[] {
  const first = observation(history, "before");
  if (!first) return [];
  const [before, state] = [view(first), view(reading)];
  const isIgnored = matchers.get(history) ?? ignoreMatcher(history.scenario?.observe?.ignore);
  matchers.set(history, isIgnored);

  const compare = (name: string, n: number | undefined, was: Texts, is: Texts): SourceReading => {
    const same = was.length === is.length && was.every(({ text }, index) => text === is[index]?.text);
    if (same) return { name, n, changes: [] };
    const delimiter = [...was, ...is].map(delimiters).join("|");
    const kept = is[0] && known.get(is[0]);
    if (kept && kept.delimiter === delimiter) return kept.reading;
    const path = state.by === "files" ? pathOfSource(name) : [`/${name}`];
    const decoded = is.map((source) => decode(source, delimiters(source)));
    const cameOrWent: Change[] =
      state.by === "files" && was.length !== is.length ? [{ kind: "key", path, sign: is.length > 0 ? 1 : -1 }] : [];
    const inside = diffRecords(
      path,
      recordsOf(was.map((source) => decodeFirst(source, delimiters(source)))),
      recordsOf(decoded),
    );
    const changes = [...cameOrWent, ...inside].filter((change) => !isIgnored(change.path));
    const compared = { name, n, changes, format: decoded[0]?.format };
    if (is[0]) known.set(is[0], { delimiter, reading: compared });
    return compared;
  };

  const perCall = [...before.parts, ...state.parts].some(({ n }) => n !== undefined);
  const made = callsOf(history).filter(({ attempts }) => attempts.some(({ seq }) => seq <= state.after));
  const asked = made.length > 0 ? made.map(({ n }) => n) : [1];
  return (perCall ? asked : [undefined]).flatMap((n) => {
    const [was, is] = [grouped(answerBefore(history, before, n)), grouped(state.parts.filter((one) => one.n === n))];
    const names = new Set([...was.keys(), ...is.keys()]);
    return [...names].map((name) => compare(name, n, was.get(name) ?? [], is.get(name) ?? []));
  });
}
