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
    const early = await session.together(() => sendAndCancel(trial));
    await checkAlive(trial);
    trial.fired(`Request ${early.id} was cancelled, and the target has read past the cancel.`);
    if (callMs >= LONG_CALL_MS) await trial.observe("cancelled");
    await trial.pause(Math.min(callMs + 20, LONGEST_WATCH_MS));
    if (callMs >= LONG_CALL_MS) await trial.observe("watched");

    const late = await trial.call();
    await session.cancel({ id: late.id, abandon: () => {} });
    await checkAlive(trial);
    await readBack(trial);
  },
});

async function sendAndCancel(trial: Trial): Promise<ReturnType<Trial["send"]>> {
  const { session, baseline } = trial;
  const isLong = baseline.callMs >= LONG_CALL_MS;
  const pending = trial.send();
  // A pipe keeps the order, so the cancel of a quick call shares its write, and no reply can come between the two.
  if (isLong || !session.pipes) await pending.sent;
  if (isLong) await trial.pause(Math.min(baseline.callMs / 4, 50));
  await session.cancel(pending);
  return pending;
}
