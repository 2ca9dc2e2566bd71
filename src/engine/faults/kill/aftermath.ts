// What follows each kill.
import type { Call } from "../../model/history.js";
import { assessAll } from "../../oracle/assess.js";
import { recover } from "../../trial/fresh-call.js";
import { readAfterRestart, retry, settle } from "../../trial/steps.js";
import type { Trial } from "../../trial/trial.js";

export const EARLIER_WRITES = 2;
/** A kill is quick, so the clock can aim it inside any call that takes longer than this. */
export const BRIEF_CALL_MS = 12;

/** Returns whether all is as it should be. */
export async function killAndRecover(trial: Trial, variant: string, freshCall: boolean = true): Promise<boolean> {
  await trial.session.kill(variant);
  trial.fired(`The process tree was killed (${variant}).`);
  return (await (freshCall ? recover(trial) : readAfterRestart(trial))) === "sound";
}

export async function retryAndRead(trial: Trial, call: Call): Promise<boolean> {
  if (trial.retries === 0) return true;
  await retry(trial, call);
  return (await settle(trial, "retried")) === "sound";
}

/** Ends one of several kills in a trial. Returns whether the next may follow. */
export async function endShot(trial: Trial, call: Call, isLast: boolean, freshCall: boolean): Promise<boolean> {
  const { context, baseline } = trial;
  if (!(await killAndRecover(trial, "first-change", freshCall))) return context.isolated && lostOnlyRecentWrites(trial);
  // A retry that applies twice would spoil the state for the next kill.
  const retries = isLast || (context.isolated && baseline.repeats === false);
  return !retries || retryAndRead(trial, call);
}

/** That may be a known failure, and a later kill may yet do worse. */
function lostOnlyRecentWrites({ history, baseline }: Trial): boolean {
  const mismatches = assessAll(history, baseline).flatMap(({ assessment }) => assessment.mismatches);
  return mismatches.length > 0 && mismatches.every(({ kind, extent }) => kind === "lost" && extent === "recent-writes");
}
