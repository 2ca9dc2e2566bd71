// Steps that several faults share.
import { quote } from "../base/quote.js";
import { Inconclusive } from "../model/event.js";
import { type Call, callsOf, observation } from "../model/history.js";
import { type Assessment, assess, assessAll, mayBeLate } from "../oracle/assess.js";
import { overlappingCalls } from "../oracle/coverage.js";
import { problemOf } from "../protocol/peer.js";
import type { PendingCall } from "./caller.js";
import { lockPauses } from "./lock-wait.js";
import type { Trial } from "./trial.js";

/** `repeated`: nothing is lost, but a call was applied twice or though it was refused, so no retry should follow. */
export type Settled = "sound" | "repeated" | "wrong";

/** Reads the state for the checks. One that looks wrong is read again for a while, in case it is only late. */
export async function settle(trial: Trial, label: string): Promise<Settled> {
  const { history, baseline, context } = trial;
  const read = async (): Promise<Assessment> => {
    await trial.observe(label, true);
    const state = observation(history, label);
    if (!state) return { mismatches: [], applied: [] };
    const assessment = assess(history, state, baseline);
    return state.invariant?.holds === false ? { ...assessment, unsure: "The invariant does not hold." } : assessment;
  };
  let seen = await read();
  for (const ms of context.waits.settleMs) {
    if (!mayBeLate(seen)) break;
    await trial.pause(ms);
    seen = await read();
  }
  const [began, error] = [performance.now(), observation(history, label)?.parts.find(({ failed }) => failed)?.text];
  for (const ms of seen.unread ? lockPauses(trial) : []) {
    await trial.pause(ms);
    seen = await read();
    if (seen.unread) continue;
    const problem = `Reading the state failed with ${quote(error ?? "")}`;
    trial.historyWriter.record({ kind: "waited", ms: Math.round(performance.now() - began), problem });
    break;
  }
  // On real data a list may simply be full. One more call shows whether new writes still appear in it.
  const lost = seen.mismatches.some(({ kind, twoReadings }) => kind === "lost" && !twoReadings);
  if (!context.isolated && lost && baseline.tokens.length > 0 && !callsOf(history).some((call) => call.probeCall)) {
    await trial.call(Object.assign(trial.nextCall(), { probeCall: true }));
    seen = await read();
  }
  if (mayBeLate(seen)) return "wrong";
  return seen.mismatches.every(({ twoReadings }) => twoReadings) ? "sound" : "repeated";
}

/** After the target has ended, or once it has been left: where its state should have lasted, starts it and reads that. */
export async function readAfterRestart(trial: Trial): Promise<Settled> {
  if (!trial.history.scenario || !trial.baseline.durability?.durable) return "sound";
  await trial.restart();
  return settle(trial, "restarted");
}

/** Reads the state as the target shows it, and again as it has stored it: a cache can be right over a stale disk. */
export async function readBack(trial: Trial): Promise<void> {
  if ((await settle(trial, "after")) === "wrong") return;
  await untilStored(trial);
  await readAfterRestart(trial);
}

/** Waits as long as the control's write took to reach the files, where that was after its reply. */
export async function untilStored(trial: Trial): Promise<void> {
  const lagMs = Math.max(trial.baseline.lagMs, trial.baseline.storeLagMs ?? 0);
  if (lagMs > 0) await trial.pause(1.5 * lagMs + 50);
}

/**
 * Makes up to `most` acknowledged calls, as many as leave the scenario able to make one more. With `storeFirst`, the
 * first is given every chance to reach the files, so that losing it is told from losing the last moments.
 */
export async function writeFirst(trial: Trial, most: number, storeFirst: boolean = false): Promise<void> {
  const { baseline, history, context } = trial;
  for (let made = 0; made < Math.min(most, baseline.repeatable - 1); made++) {
    const { call } = await trial.call();
    if (baseline.replies.outcomeOf(call, history.dir) === "refused" && !history.scenario?.expect.fails)
      throw new Inconclusive("A call before the fault was refused, though the controls' were not.");
    if (made > 0 || !storeFirst) continue;
    // Some servers write only as they leave.
    await (context.isolated && baseline.storeLagMs === undefined ? trial.restart() : untilStored(trial));
    trial.historyWriter.record({ kind: "stored", call: call.n });
  }
}

/**
 * Asks for something harmless, to see that the target still serves. It asks twice: a target that reads the first
 * request together with the fault may answer it on its way down.
 */
export async function checkAlive(trial: Trial): Promise<void> {
  const first = await trial.session.roundTrip();
  const answer = first.kind === "none" ? first : await trial.session.roundTrip();
  if (answer.kind === "none") throw new Inconclusive(`A request after the fault got ${problemOf(answer)}.`);
}

/** How long a host waits for a signal to work before it closes the pipes. */
export const SIGNAL_GRACE_MS = 300;

/** Ends the target with SIGTERM, so that its handler for that runs. */
export async function terminate(trial: Trial): Promise<void> {
  const { session } = trial;
  session.act("signal", "SIGTERM");
  session.tree?.signalAll("SIGTERM");
  await session.tree?.ended(SIGNAL_GRACE_MS, trial.signal);
  await trial.leave();
}

/** The scenario's call and the one alongside it at `index`, not yet sent. */
export function nextAlongside(trial: Trial, index: number): [Call, Call] {
  const asPair = (call: Call): Call => Object.assign(call, { role: "alongside", alongside: index, expected: {} });
  return [asPair(trial.nextCall()), asPair(trial.nextCall({}, trial.history.scenario?.alongside?.[index]))];
}

/** Sends a call again, if the plan allows a retry, and waits until earlier attempts have had time to finish too. */
export async function retry(trial: Trial, call: Call): Promise<void> {
  if (trial.retries === 0) return;
  await trial.call(call);
  const session = trial.sessions.length;
  if (call.attempts.some((attempt) => !attempt.reply && attempt.session === session))
    await trial.pause(trial.baseline.callMs + 20);
}

/** The time limit for each of `width` calls sent at once. A sound server may queue them, so each gets as long as all. */
export function queuedLimit({ context, baseline }: Trial, width: number): number {
  return context.plan.limits.timeoutMs + Math.round(2 * width * baseline.callMs);
}

/** Waits for calls in flight. The checks find a hang or a crash; with either, the state may be past reading. */
export async function allAnswered(trial: Trial, pending: readonly PendingCall[]): Promise<void> {
  await Promise.all(pending.map(({ answer }) => answer));
  for (const one of pending) await trial.answered(one);
}

/** On scratch data, sends again, one at a time, the calls that overlap made it refuse. Returns whether there were any. */
export async function resendRefused(trial: Trial): Promise<boolean> {
  const { history, baseline, context } = trial;
  const states = assessAll(history, baseline);
  const { refused } = overlappingCalls(history, baseline, states);
  const again = context.isolated
    ? refused.filter((call) => !states.some(({ assessment }) => assessment.applied.includes(call)))
    : [];
  for (const call of again) await trial.call(call);
  return again.length > 0;
}
