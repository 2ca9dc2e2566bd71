// Steps that several faults share.

import { Inconclusive } from "../model/event.js";
import { type Call, callsOf, observation, succeeded } from "../model/history.js";
import { assess, isClean } from "../oracle/assess.js";
import { problemOf } from "../protocol/peer.js";
import type { Trial } from "./trial.js";

/** Reads the state for the checks. One that looks wrong is read again for a while, in case it is only late. Returns whether it came right. */
export async function settle(trial: Trial, label: string): Promise<boolean> {
  const assessment = (): ReturnType<typeof assess> | undefined => {
    const state = observation(trial.history, label);
    return state && assess(trial.history, state, trial.baseline);
  };
  await trial.observe(label, true);
  for (const ms of trial.context.waits.settleMs) {
    const seen = assessment();
    // Waiting does not undo a second effect.
    if (!seen || isClean(seen) || seen.duplicated) return !seen?.duplicated;
    await trial.pause(ms);
    await trial.observe(label, true);
  }
  // On real data a list may simply be full. One more call shows whether new writes still appear in it.
  if (!trial.context.isolated && assessment()?.lost && !callsOf(trial.history).some((call) => call.witness)) {
    await trial.call(Object.assign(trial.nextCall(), { witness: true }));
    await trial.observe(label, true);
  }
  return isClean(assessment() ?? {});
}

/** Makes up to `most` acknowledged calls, as many as leave the scenario able to make one more. */
export async function writeFirst(trial: Trial, most: number): Promise<void> {
  for (let made = 0; made < Math.min(most, trial.baseline.repeatable - 1); made++) {
    const { attempt } = await trial.call();
    if (!succeeded(attempt))
      throw new Inconclusive("A call before the fault was refused, though the controls' were not.");
  }
}

/** Asks for something harmless, to see that the target still serves. */
export async function checkAlive(trial: Trial): Promise<void> {
  const answer = await trial.session.roundTrip();
  if (answer.kind === "none") throw new Inconclusive(`A request after the fault got ${problemOf(answer)}.`);
}

/** Sends a call again, if the plan allows a retry, and waits until earlier attempts have had time to finish too. */
export async function retry(trial: Trial, call: Call): Promise<void> {
  if (trial.retries === 0) return;
  await trial.call(call);
  if (call.attempts.some((attempt) => !attempt.reply)) await trial.pause(trial.baseline.callMs + 20);
}

/** After the target has ended: where its state should have lasted, reads that. */
export async function readAfterExit(trial: Trial): Promise<void> {
  if (!trial.history.scenario || !trial.baseline.durable) return;
  await readStored(trial);
}

/** Leaves, and reads what was stored. Files that look right need no process; all else is read after a restart. */
export async function readStored(trial: Trial): Promise<void> {
  await trial.leave();
  if (trial.observer?.files) {
    await trial.observe("stored", true);
    const state = observation(trial.history, "stored");
    if (state && isClean(assess(trial.history, state, trial.baseline))) return;
  }
  // The target may repair its files as it starts. The same label makes this reading the one that counts.
  await trial.restart();
  await settle(trial, "stored");
}

/** The time limit for each of `width` calls sent at once. A sound server may queue them, so each gets as long as all. */
export function queuedLimit({ context, baseline }: Trial, width: number): number {
  return context.plan.limits.timeoutMs + Math.round(2 * width * baseline.callMs);
}

/** Waits for calls in flight. The checks find a hang or a crash; with either, the state may be past reading. */
export async function allAnswered(trial: Trial, pending: ReturnType<Trial["send"]>[]): Promise<void> {
  await Promise.all(pending.map(({ answer }) => answer));
  for (const one of pending) await trial.answered(one);
}
