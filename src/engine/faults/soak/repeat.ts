// Repeats one step of a soak, and samples what the target holds meanwhile.
import { totalmem } from "node:os";
import { until } from "../../base/wait.js";
import { callsOf } from "../../model/history.js";
import { COUNTED, isStillGrowing, LEAST_SAMPLES, leakOf, MIB, type Sample, samplesIn } from "../../oracle/leaks.js";
import type { ProcessTree } from "../../process/process-tree.js";
import { usageOf } from "../../process/usage.js";
import type { Trial } from "../../trial/trial.js";

/** A slow step is repeated less often, but never less than this. */
const LEAST_STEPS = 20;
const ABOUT_MS = 30_000;
/** What is still growing is followed for this many times as long. */
const PATIENCE = 4;
/** Growth at which we stop, before a leak harms the machine or meets the usual limit of 1024 descriptors. */
const CEILINGS = { children: 200, descriptors: 900, bytes: Math.min(2048 * MIB, totalmem() / 4) };

export interface Repetition {
  /** How many steps are made, and how many at most while something is still growing. */
  planned: number;
  most: number;
  /** The time after which fewer than `planned` will do. */
  aboutMs?: number;
  /** Each step is a session, and not a call. */
  bySession?: boolean;
  /** `spentMs`: the time of the steps so far. That of the samples is not held against the target. */
  step(spentMs: number): Promise<unknown>;
}

export async function sample(
  trial: Trial,
  tree: ProcessTree | undefined,
  rest: Pick<Sample, "sessions" | "after"> = {},
): Promise<void> {
  const usage = tree && (await usageOf(tree));
  if (usage) trial.historyWriter.record({ kind: "memory", calls: callsOf(trial.history).length, ...usage, ...rest });
}

function isAtCeiling(samples: readonly Sample[]): boolean {
  const [first, last] = [samples[0], samples.at(-1)];
  const grown = (kind: keyof typeof CEILINGS): number =>
    (last?.[kind] ?? 0) - (first?.[kind] ?? Number.POSITIVE_INFINITY);
  return (
    samples.length >= LEAST_SAMPLES && [...COUNTED, "bytes" as const].some((kind) => grown(kind) >= CEILINGS[kind])
  );
}

/** Returns how many steps were made. */
export async function repeat(
  trial: Trial,
  { planned, most, aboutMs = ABOUT_MS, bySession, step }: Repetition,
): Promise<number> {
  const { history, context, signal } = trial;
  const { tree } = trial.session;
  let done = 0;
  let spentMs = 0;
  const take = (after?: "rest"): Promise<void> =>
    sample(trial, tree, { sessions: bySession ? done : undefined, after });
  const isOver = (): boolean => {
    if (done >= most || isAtCeiling(samplesIn(history))) return true;
    const ms = done < LEAST_STEPS ? 0 : spentMs;
    return ms > PATIENCE * aboutMs || ((done >= planned || ms > aboutMs) && !isStillGrowing(history));
  };
  do {
    // Samples are close at first, so that a quick leak overshoots no ceiling by much.
    const next = Math.min(done < planned ? planned : most, done + Math.max(1, Math.min(50, Math.floor(done / 12))));
    for (; done < next; done++) {
      const began = performance.now();
      await step(spentMs);
      spentMs += performance.now() - began;
    }
    await take();
  } while (!isOver());

  // A timeout or a collection may yet give them back.
  const leaks = (): boolean => COUNTED.some((kind) => leakOf(history, kind));
  if (leaks()) await until(() => take("rest").then(() => !leaks()), context.waits.releaseMs, signal);
  return done;
}
