// A state that has grown past anything in the controls: what it lacks, and whether the target says so.
import {
  type Call,
  callsOf,
  type EventOf,
  eventsOf,
  type History,
  observation,
  type Source,
} from "../../model/history.js";
import { type Scenario, WIDTH } from "../../model/plan.js";
import { placeholdersIn } from "../../plan/placeholders.js";
import type { Baseline } from "../baseline.js";
import { observerError } from "../comparison/integrity.js";
import { numberIn, valuesIn } from "../words.js";
import { mended } from "./broken-off.js";
import { envelopeOf, tellsOfMore } from "./envelope.js";
import { isPadded, paddingIn } from "./padding.js";
import { dataParts, shownIn } from "./shown.js";

/** The largest of the usual page sizes, and the size of a pipe's buffer. */
export const PAGE = 100;
export const CHUNK_BYTES: number = 64 * 1024;

/** The labels of the readings: a few calls before the last, after it, and after a restart. */
export const GROWING = "growing";
export const GROWN = "grown";
export const GROWN_RESTARTED = "grown restarted";

/** The lists of the series that are long enough to tell a record from what is around it. */
const SHORT_LISTS = [5, 6, 7, WIDTH];

/** Each call acts on one of the setup's records in turn, so past the series a call may replace an earlier one. */
export function goesRound({ call }: Scenario): boolean {
  return placeholdersIn(call).some(({ name }) => name.startsWith("setup.n."));
}

function acknowledgedBy(history: History, baseline: Baseline, after?: number): Call[] {
  return callsOf(history).filter((call) => baseline.replies.outcomeOf(call, history.dir, after) === "acknowledged");
}

/** The state grew past a page, or as far past the series as the target would let it. */
export function hasGrown(history: History, baseline: Baseline): boolean {
  const acknowledged = acknowledgedBy(history, baseline);
  const last = callsOf(history).at(-1);
  const isFull = last?.attempts[0]?.reply !== undefined && !acknowledged.includes(last);
  return acknowledged.length > PAGE || (acknowledged.length > WIDTH && isFull);
}

/** One reading held more multi-byte text than one chunk of a stream. */
export function hasReadLargeText(history: History): boolean {
  const calls = callsOf(history);
  if (!calls.some(({ text }) => isPadded(text))) return false;
  // An observer that is asked about a text may repeat it only to say that there is no such record.
  const isStored = (part: Source): boolean => {
    const asked = calls.find(({ n }) => n === part.n);
    if (!asked) return true;
    return shownIn(history, [{ ...part, text: part.text.replaceAll(asked.text, asked.token) }]).includes(asked);
  };
  const bytesIn = (part: Source): number => (!part.failed && isStored(part) ? paddingIn(part.text) : 0);
  return eventsOf(history, "state").some(
    ({ parts }) => parts.reduce((sum, part) => sum + bytesIn(part), 0) > CHUNK_BYTES,
  );
}

/** How a reading falls short of the acknowledged calls, with nothing to say that it does. */
export type Gap = { state: EventOf<"state">; acknowledged: Call[] } & (
  | { kind: "unreadable"; error: string }
  | { kind: "missing"; missing: Call[] }
);

function saysSo(history: History, baseline: Baseline, state: EventOf<"state">, made: number, shown: number): boolean {
  const { series } = baseline.controls;
  if (!series || state.by === "files" || state.parts.some(({ n }) => n !== undefined)) return false;
  // The plan's own observer asks for a page.
  const asked = valuesIn(history.scenario?.observe).flatMap((value) => numberIn(value) ?? []);
  const setup = history.scenario?.setup.length ?? 0;
  if (asked.some((size) => shown > 0 && size >= shown && size <= shown + setup)) return true;
  const short = SHORT_LISTS.map((step) => envelopeOf(observation(series, `step-${step}`)?.parts ?? [], series.dir));
  const reply = mended(state.parts, observation(series, `step-${WIDTH}`)?.parts ?? []);
  return tellsOfMore(envelopeOf(reply, history.dir), short, made - WIDTH);
}

/** A log beside the data has every call, whatever the data has. */
function withoutLogs(history: History, state: EventOf<"state">, baseline: Baseline): EventOf<"state">["parts"] {
  const { samples } = baseline;
  if (state.by !== "files" || !samples || dataParts(baseline).some(({ appendOnly }) => appendOnly)) return state.parts;
  return state.parts.filter(({ name }) => !samples.sources.appendOnly.has(samples.reader.sourceOf(history, name)));
}

export function shownAt(history: History, state: EventOf<"state">, baseline: Baseline): Call[] {
  return shownIn(history, withoutLogs(history, state, baseline));
}

export function gapIn(history: History, state: EventOf<"state">, baseline: Baseline): Gap | undefined {
  const acknowledged = acknowledgedBy(history, baseline, state.after);
  const asksWithPadding =
    state.parts.some(({ n }) => n !== undefined) && acknowledged.some(({ text }) => isPadded(text));
  if (asksWithPadding) return undefined;
  const error = observerError(history, state, baseline);
  if (error !== undefined) return { state, acknowledged, kind: "unreadable", error };
  const keepsAll = dataParts(baseline).some(({ retention }) => retention === "all");
  if (!keepsAll || (history.scenario && goesRound(history.scenario))) return undefined;
  const shown = new Set(shownAt(history, state, baseline));
  const missing = acknowledged.filter((call) => !shown.has(call));
  if (missing.length === 0 || saysSo(history, baseline, state, acknowledged.length, shown.size)) return undefined;
  return { state, acknowledged, kind: "missing", missing };
}
