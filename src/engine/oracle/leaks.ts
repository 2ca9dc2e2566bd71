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

/** The ends of the quarters, if the count rises in each and has not slowed down by the last eighth. */
function steadyRise(samples: readonly Sample[], kind: Counted): Sample[] | undefined {
  const marks = marksIn(samples, [1 / 4, 1 / 2, 3 / 4, 7 / 8, 1]);
  // What is given back later, after a timeout or a collection, was not leaked.
  const [first = 0, half = 0, third = 0, late = 0, last = 0] = marks.map(({ seq }) =>
    Math.min(...samples.flatMap((one) => (one.seq >= seq ? (one[kind] ?? []) : []))),
  );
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
  const marks = marksIn(
    samplesIn(history).filter(({ after }) => !after),
    [1 / 4, 1 / 2, 3 / 4, 1],
  );
  const [first, , , last] = marks;
  const steady = marks.slice(1).every((mark, index) => mark.bytes - (marks[index]?.bytes ?? 0) > GROWTH_BYTES / 8);
  return first && last && steady && last.bytes - first.bytes >= GROWTH_BYTES ? marks : undefined;
}

/** Whether anything grew in the later half, so that only more steps can tell a leak from a pool that is still filling. */
export function isStillGrowing(history: History): boolean {
  const [half, last] = marksIn(samplesIn(history), [1 / 2, 1]);
  if (!half || !last) return false;
  return COUNTED.some((kind) => (last[kind] ?? 0) > (half[kind] ?? 0)) || last.bytes - half.bytes > GROWTH_BYTES / 2;
}
