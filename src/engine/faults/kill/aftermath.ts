// What follows each kill.
import { type Call, callsOf } from "../../model/history.js";
import { assessAll, SET_AGAIN } from "../../oracle/assess.js";
import { accumulates } from "../../oracle/inference/growth.js";
import { makeFreshCall, recover } from "../../trial/fresh-call.js";
import { patienceFor } from "../../trial/lock-wait.js";
import { readAfterRestart, settle } from "../../trial/steps.js";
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

/** The same, and the killed call is sent again. */
export async function killAndRetry(trial: Trial, variant: string, call: Call, freshCall: boolean): Promise<boolean> {
  if (!(await killAndRecover(trial, variant, false))) return false;
  const fresh = async (): Promise<boolean> => !freshCall || (await makeFreshCall(trial)) === "sound";
  if (trial.retries === 0) return fresh();
  const retried = async (patienceMs: number): Promise<boolean> => {
    await trial.answered(trial.send(call, { timeoutMs: trial.context.plan.limits.timeoutMs + patienceMs }));
    return (await settle(trial, "retried")) === "sound";
  };
  if (!freshCall || !wouldBeSetAgain(trial, call)) return (await fresh()) && retried(0);
  // It is then the first to meet a lock that the kill left behind.
  return (await retried(patienceFor(trial))) && fresh();
}

/**
 * Where each call replaces the one before, a retry after a newer call is a real change, and rightly counts as one in
 * a revision or a history. Where what adds up is known to be data, it is a bug: only the newest key is remembered.
 */
function wouldBeSetAgain({ history, baseline }: Trial, call: Call): boolean {
  const { tokens, amounts } = baseline;
  const data = amounts.filter(({ role }) => role === "data");
  const replaces = tokens.some(({ keeps }) => keeps === 1) || data.some(({ growth }) => growth.by === "last");
  const addsUp = tokens.some(({ keeps }) => keeps > 1) || amounts.some(({ growth }) => accumulates(growth));
  const addsUpAsData =
    ["set", "log", "counter"].includes(history.scenario?.expect.model ?? "") ||
    data.some(({ inPlace, growth }) => inPlace && accumulates(growth));
  if (!replaces || !addsUp || addsUpAsData) return false;
  return assessAll(history, baseline).at(-1)?.assessment.applied.includes(call) ?? false;
}

/** Where the retry came before the new call, records that are no history show only by a retry after it too. */
export async function retryAfterNewerCall(trial: Trial, call: Call): Promise<void> {
  const newest = callsOf(trial.history).at(-1);
  const hasRecords = trial.baseline.tokens.some(({ keeps, repeats }) => keeps > 1 && repeats === false);
  const isOvertaken = newest?.fresh && call.attempts.every(({ seq }) => seq < (newest.attempts[0]?.seq ?? 0));
  if (!hasRecords || call.attempts.length < 2 || !isOvertaken) return;
  await trial.call(call);
  await settle(trial, SET_AGAIN);
}

/** Ends one of several kills in a trial. Returns whether the next may follow. */
export async function endShot(trial: Trial, call: Call, isLast: boolean, freshCall: boolean): Promise<boolean> {
  const { context, baseline } = trial;
  // A retry that applies twice would spoil the state for the next kill.
  const retries = isLast || (context.isolated && baseline.repeats === false);
  const isSound = await (retries
    ? killAndRetry(trial, "first-change", call, freshCall)
    : killAndRecover(trial, "first-change", freshCall));
  return isSound || (context.isolated && call.attempts.length === 1 && lostOnlyRecentWrites(trial));
}

/** That may be a known failure, and a later kill may yet do worse. */
function lostOnlyRecentWrites({ history, baseline }: Trial): boolean {
  const mismatches = assessAll(history, baseline).flatMap(({ assessment }) => assessment.mismatches);
  return mismatches.length > 0 && mismatches.every(({ kind, extent }) => kind === "lost" && extent === "recent-writes");
}
