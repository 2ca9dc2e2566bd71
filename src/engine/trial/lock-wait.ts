// A process that we ended may have left a lock. One that expires is a warning, so each failure is given time to pass.
import { actionsOf, type History } from "../model/history.js";
import { isTornDocument } from "../observers/folder-watch.js";
import type { Baseline } from "../oracle/baseline.js";
import type { HistoryWriter } from "./history-writer.js";
import type { RunContext } from "./run-context.js";

/** What waiting needs of a trial. */
export interface Waiting {
  history: History;
  baseline: Baseline;
  context: RunContext;
  dir: string;
  historyWriter: HistoryWriter;
  pause(ms: number): Promise<void>;
}

/** One try that failed. */
export interface Setback {
  /** What the target did wrong. Absent where the failure was not its doing. */
  problem?: string;
  /** A busy machine could explain it, so it is worth a second try even where no lock can be the cause. */
  mayBeChance?: boolean;
}

export const wasForced = (history: History): boolean => actionsOf(history, "kill", "signal", "limit-files").length > 0;

/** The pauses that a failure is given. There are none unless we ended a process, or where a document is torn. */
export function lockPauses({ history, baseline, context, dir }: Waiting): readonly number[] {
  const documents = baseline.changedFiles.filter(({ form }) => form === "document");
  return wasForced(history) && documents.every(({ name }) => !isTornDocument(dir, name)) ? context.waits.lockMs : [];
}

/** All of the pauses: a target that waits for the lock itself needs that much longer to answer. */
export const patienceFor = (trial: Waiting): number => lockPauses(trial).reduce((sum, ms) => sum + ms, 0);

/** Repeats `attempt` until it has no setback, or a lock would have expired. Returns whether it came right. */
export async function outwaitLock(
  trial: Waiting,
  attempt: (patienceMs: number) => Promise<Setback | undefined>,
): Promise<boolean> {
  const pauses = lockPauses(trial);
  const patienceMs = patienceFor(trial);
  const began = performance.now();
  let problem: string | undefined;
  for (let tries = 0; ; tries++) {
    const setback = await attempt(patienceMs);
    const ms = Math.round(performance.now() - began);
    if (!setback) {
      if (problem) trial.historyWriter.record({ kind: "waited", ms, problem });
      return true;
    }
    problem ??= setback.problem;
    const pause = pauses[tries] ?? (tries === 0 && setback.mayBeChance ? 0 : undefined);
    if (pause === undefined || (tries > 0 && ms > patienceMs)) return false;
    await trial.pause(pause);
  }
}
