import { Inconclusive } from "../model/event.js";
import { eventsOf, isTheTargetsDoing } from "../model/history.js";
import { NoHandshake } from "../protocol/handshake.js";
import { outwaitLock, type Waiting, wasForced } from "./lock-wait.js";

interface Startable extends Waiting {
  sessions: readonly unknown[];
  start(options: { startMs: number }): Promise<unknown>;
}

/** A target that started in this share of the limit does not need all of it for want of a core. */
const QUICK_SHARE = 1 / 4;

/** Starts the target on the data that it left. Where it will not, the history says why, and the trial ends. */
export async function startAgain(trial: Startable): Promise<void> {
  const { history, context } = trial;
  const { startMs } = context.plan.limits;
  const starts = [history, trial.baseline.controls.once].flatMap((one) => (one ? eventsOf(one, "ready") : []));
  const usualMs = starts[0]?.ms ?? Number.POSITIVE_INFINITY;
  const mayHang = wasForced(history) && usualMs < QUICK_SHARE * startMs;
  let failure: NoHandshake | undefined;
  const started = await outwaitLock(trial, async (patienceMs) => {
    try {
      await trial.start({ startMs: startMs + (failure?.timedOut ? patienceMs : 0) });
      return undefined;
    } catch (error) {
      if (!(error instanceof NoHandshake)) throw error;
      if (error.timedOut && !mayHang) giveUp(trial, error);
      failure = error;
      const isIts = error.timedOut || isTheTargetsDoing(error.message);
      return { problem: isIts ? `It did not start: ${error.message}` : undefined, mayBeChance: error.timedOut };
    }
  });
  if (!started && failure) giveUp(trial, failure, failure.timedOut ? usualMs : undefined);
}

function giveUp(trial: Startable, { message: reason }: NoHandshake, usualMs?: number): never {
  trial.historyWriter.record({ kind: "no-start", session: trial.sessions.length, reason, usualMs });
  throw new Inconclusive(`The target did not start again: ${reason}`);
}
