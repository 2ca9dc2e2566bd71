// Whether what a target holds keeps growing with its calls or sessions, or levels off.
import { callsOf, type EventOf, eventsOf, type History, succeeded } from "../model/history.js";

export type Sample = EventOf<"memory">;

export const COUNTED = ["children", "descriptors"] as const;
export type Counted = (typeof COUNTED)[number];

/** Fewer samples than this show no trend. */
export const LEAST_SAMPLES = 8;
/** After the first quarter. Less may be a few connections on their way out. */
const LEAST_LEAKED = 6;

export const MIB: number = 1024 * 1024;
/** A garbage-collected heap grows by some tens of megabytes before it levels off. */
const GROWTH_BYTES = 64 * MIB;
/** V8 lets a heap grow to this many times what is live before it collects. */
const UNCOLLECTED = 4;

/** How many sessions there had been, or with only one, how many calls. */
export const stepOf = ({ sessions, calls }: Sample): number => sessions ?? calls;

/** The samples of the first process. */
export const samplesIn = (history: History): Sample[] =>
  eventsOf(history, "memory").filter(({ after }) => after !== "restart");

/** The last sample within each of these shares of the steps. */
function marksIn(samples: readonly Sample[], shares: readonly number[]): Sample[] {
  const steps = Math.max(...samples.map(stepOf));
  return shares.flatMap((share) => samples.findLast((one) => stepOf(one) <= share * steps) ?? []);
}

/** What is given back later, after a timeout or a collection, was not leaked. */
function leastSince({ seq }: Sample, samples: readonly Sample[], kind: Counted | "bytes"): number {
  return Math.min(...samples.flatMap((one) => (one.seq >= seq ? (one[kind] ?? []) : [])));
}

/** The ends of the quarters, if the count rises in each and has not slowed down by the last eighth. */
function steadyRise(samples: readonly Sample[], kind: Counted): Sample[] | undefined {
  const marks = marksIn(samples, [1 / 4, 1 / 2, 3 / 4, 7 / 8, 1]);
  const [first = 0, half = 0, third = 0, late = 0, last = 0] = marks.map((mark) => leastSince(mark, samples, kind));
  const leaked = last - first;
  const rises = first < half && half < third && last - third >= leaked / 8 && last - late >= Math.floor(leaked / 24);
  return samples.length >= LEAST_SAMPLES && marks.length === 5 && rises && leaked >= LEAST_LEAKED
    ? marks.filter((_, index) => index !== 3)
    : undefined;
}

/** The samples that show a leak of this kind, if there is one. */
export function leakOf(history: History, kind: Counted): Sample[] | undefined {
  const samples = samplesIn(history).filter((one) => one[kind] !== undefined);
  // A leak levels off too, at the system's limit: from there on, the calls fail.
  const failed = callsOf(history).findLast(({ attempts }) => attempts.some(succeeded))?.n ?? 0;
  const untilFailure = samples.filter(({ calls }) => calls <= failed);
  return steadyRise(samples, kind) ?? steadyRise(untilFailure, kind);
}

/** The ends of the quarters, if memory grows in each and by much. */
export function memoryGrowthIn(history: History): Sample[] | undefined {
  const samples = samplesIn(history).filter(({ after }) => !after);
  const marks = marksIn(samples, [1 / 4, 1 / 2, 3 / 4, 1]);
  const [first = 0, half = 0, third = 0, last = 0] = marks.map((mark) => leastSince(mark, samples, "bytes"));
  const steady = Math.min(half - first, third - half, last - third) > GROWTH_BYTES / 8;
  return marks.length === 4 && steady && last - first >= GROWTH_BYTES ? marks : undefined;
}

/** Whether memory grows, but not yet beyond what a collector may leave for later. */
export function mayBeGarbage(history: History): boolean {
  const last = memoryGrowthIn(history)?.at(-1);
  return last !== undefined && last.bytes < UNCOLLECTED * (samplesIn(history)[0]?.bytes ?? 0);
}

/** Whether anything grew in the later half, so that only more steps can tell a leak from a pool that is still filling. */
export function isStillGrowing(history: History): boolean {
  const [half, last] = marksIn(samplesIn(history), [1 / 2, 1]);
  if (!half || !last) return false;
  const memoryGrows = last.bytes - half.bytes > GROWTH_BYTES / 2 || memoryGrowthIn(history) !== undefined;
  return memoryGrows || COUNTED.some((kind) => (last[kind] ?? 0) > (half[kind] ?? 0));
}
