import { spread } from "../base/lists.js";
import { within } from "../base/wait.js";
import type { Baseline } from "../oracle/baseline.js";
import type { ProcessInfo } from "../process/process-table.js";
import type { PendingCall } from "../trial/caller.js";
import { freshSends, makeFreshCall } from "../trial/fresh-call.js";
import { LONG_CALL_MS, type Moment, sendUntil, timedMoments } from "../trial/moments.js";
import { checkAlive, readAfterRestart, readBack, settle, untilStored, writeFirst } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import { type CaseTrial, defineFault } from "./fault.js";

/** A child that is told to stop has ended by then. */
const CHILD_EXIT_MS = 1000;
const MOST_MIDWAY = 5;
const DELIVERY_MS = 50;

export const cancel = defineFault({
  name: "cancel",
  summary:
    "The call is cancelled in flight, and another just as it completes; on scratch data also at its steps, at its " +
    "progress or halfway. Then comes a further request.",
  cases: [
    { tool: "needed" },
    { variant: "midway", tool: "needed", extra: true, ifPossible: "cancelled-in-flight", trials: cancelsMidway },
  ],
  byDefault: "if-read-only",
  alwaysWithUpstream: true,
  requires: ["cancelled-in-flight", "served-afterwards"],
  state: "seen",
  several: true,
  timing: true,
  traced: true,
  sends: (allowance) => (allowance.isolated ? 1 + MOST_MIDWAY + freshSends(allowance) : 2),
  async run(trial) {
    const { session } = trial;
    const { callMs } = trial.baseline;
    const older = callMs > 1.5 * CHILD_EXIT_MS ? await session.tree?.look() : undefined;
    const early = await sendAndCancel(trial, callMs >= LONG_CALL_MS ? Math.min(callMs / 4, 50) : 0);
    await checkAlive(trial);
    trial.fired(`Request ${early.id} was cancelled, and the target has read past the cancel.`);
    if (callMs >= LONG_CALL_MS) await trial.observe("cancelled");
    await (older ? watchChildren(trial, new Set(older.map(({ pid }) => pid))) : trial.pause(callMs + 20));
    if (callMs >= LONG_CALL_MS) await trial.observe("watched");

    // On a busy machine a quick call seems long in the control. The first cancel was then the late one.
    if (early.wasAnswered) await sendAndCancel(trial, 0);
    else await session.cancel({ id: (await trial.call()).id, abandon: () => {} });
    await checkAlive(trial);
    await readBack(trial);
  },
});

/** With no head start, a pipe takes the call and its cancel in one write, so that no reply can come between the two. */
function sendAndCancel(trial: Trial, headStartMs: number): Promise<Pick<PendingCall, "id"> & { wasAnswered: boolean }> {
  const { session } = trial;
  return session.together(async () => {
    const pending = trial.send();
    if (headStartMs > 0 || !session.pipes) await pending.sent;
    if (headStartMs > 0) await trial.pause(headStartMs);
    const wasAnswered = pending.attempt.reply !== undefined;
    await session.cancel(pending);
    return { id: pending.id, wasAnswered };
  });
}

/** Waits as long as the call would have taken. A new child that outlasts that too is a pool's, and not the call's. */
async function watchChildren(trial: Trial, older: ReadonlySet<number>): Promise<void> {
  const look = async (): Promise<ProcessInfo[]> =>
    ((await trial.session.tree?.look()) ?? []).filter(({ pid }) => !older.has(pid));
  const { callMs } = trial.baseline;
  // The step that was under way may be finished.
  const ms = Math.round(Math.max(CHILD_EXIT_MS, callMs / 2));
  await trial.pause(ms);
  const running = await look();
  await trial.pause(1.1 * callMs - ms);
  const left = await look();
  const names = running.filter(({ pid }) => !left.some((one) => one.pid === pid)).map(({ name }) => name);
  if (names.length > 0) trial.historyWriter.record({ kind: "children", names, ms });
}

/**
 * At a step that blocks the process, the cancel is read only when the call next waits, which a quick one never does.
 * A long one gets it at its second step all the same: by the clock, a busy machine can be too late.
 */
function cancelsMidway(baseline: Baseline): CaseTrial[] {
  const { points, callMs, progress } = baseline;
  const timed = callMs >= LONG_CALL_MS || progress > 1 ? timedMoments(baseline, progress > 1 ? 2 : 1) : [];
  const inCall = (points?.kill ?? []).filter(({ phase, before }) => phase === "call" && before);
  const waiting = inCall.filter(({ before }) => before?.concurrent);
  const mayBlock = waiting.length === 0 && timed.length > 0 && points?.method === "preload";
  const steps = mayBlock ? inCall.filter(({ after }) => after).slice(0, 1) : waiting;
  const moments = [...spread(steps, MOST_MIDWAY - timed.length), ...timed].slice(
    0,
    Math.max(1, baseline.repeatable - 1),
  );
  return moments.length > 0 ? [{ tracing: steps.length > 0 ? points?.method : undefined, run: cancelAt(moments) }] : [];
}

const cancelAt =
  (moments: readonly Moment[]): CaseTrial["run"] =>
  async (trial) => {
    await writeFirst(trial, 1);
    for (const [index, moment] of moments.entries()) {
      const blocks = "phase" in moment && !moment.before?.concurrent;
      let cancelled: Promise<void> | undefined;
      await sendUntil(trial, trial.nextCall(), moment, async (pending, defer) => {
        if (!blocks) defer();
        cancelled = trial.session.cancel(pending);
        // Over HTTP, a blocked process does not take the cancel until it goes on.
        if (blocks) await within(cancelled, DELIVERY_MS, trial.signal);
        else await cancelled.then(() => checkAlive(trial));
      });
      await cancelled;
      trial.fired("The call was cancelled midway.");
      await trial.pause(trial.baseline.callMs + 20);
      await checkAlive(trial);
      if ((await settle(trial, `cancel-${index + 1}`)) === "wrong") return;
    }
    // A lock that the cancel left behind would be gone after a restart.
    if ((await makeFreshCall(trial)) === "wrong") return;
    await untilStored(trial);
    await readAfterRestart(trial);
  };
