import type { PendingCall } from "../trial/caller.js";
import { checkAlive, readBack } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import { defineFault } from "./fault.js";

/** From this length on, a call is given time to begin before it is cancelled, and is watched afterwards. */
const LONG_CALL_MS = 100;
const LONGEST_WATCH_MS = 3000;

export const cancel = defineFault({
  name: "cancel",
  summary: "The call is cancelled in flight, and another just as it completes. Then comes a further request.",
  byDefault: "if-read-only",
  requires: ["cancelled-in-flight", "served-afterwards"],
  state: "seen",
  several: true,
  timing: true,
  sends: () => 2,
  async run(trial) {
    const { session } = trial;
    const { callMs } = trial.baseline;
    const early = await sendAndCancel(trial, callMs >= LONG_CALL_MS ? Math.min(callMs / 4, 50) : 0);
    await checkAlive(trial);
    trial.fired(`Request ${early.id} was cancelled, and the target has read past the cancel.`);
    if (callMs >= LONG_CALL_MS) await trial.observe("cancelled");
    await trial.pause(Math.min(callMs + 20, LONGEST_WATCH_MS));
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
