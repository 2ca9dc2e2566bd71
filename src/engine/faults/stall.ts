import { until } from "../base/wait.js";
import { Inconclusive } from "../model/event.js";
import { checkAlive, readBack } from "../trial/steps.js";
import { defineFault } from "./fault.js";

/** The client's own deadline. Its length does not matter to a frozen process. */
const DEADLINE_MS = 30;
const FREEZE_MS = 5000;

export const stall = defineFault({
  name: "stall",
  summary:
    "It is frozen with the call unread until the client has cancelled and retried. Then all of it arrives at once.",
  needs: ["signals"],
  byDefault: "if-read-only",
  requires: ["sent-while-frozen", "retried", "served-afterwards"],
  state: "judged",
  timing: true,
  sends: ({ retries }) => 1 + retries,
  async run(trial) {
    const { session } = trial;
    const call = trial.nextCall();
    const frozen = async (): Promise<boolean> => {
      const members = (await session.tree?.look()) ?? [];
      return members.length > 0 && members.every((member) => member.stopped);
    };
    session.tree?.signalAll("SIGSTOP");
    session.act("freeze");
    const pending = await session.peer
      .whileHeld(async () => {
        if (!(await until(frozen, FREEZE_MS, trial.signal))) throw new Inconclusive("The target could not be frozen.");
        for (let made = 0; made < Math.max(1, trial.retries); made++) {
          const abandoned = trial.send(call);
          await abandoned.sent;
          await trial.pause(DEADLINE_MS);
          await session.cancel(abandoned);
        }
        const last = trial.retries > 0 ? trial.send(call) : undefined;
        await last?.sent;
        return last;
      })
      .finally(() => {
        session.tree?.signalAll("SIGCONT");
        session.act("thaw");
      });
    trial.fired("The call, its cancel and its retry were all waiting when the target woke.");
    if (pending) await trial.answered(pending);
    await checkAlive(trial);
    // The cancelled attempt may still be at work.
    await trial.pause(trial.baseline.callMs + 20);
    await readBack(trial);
  },
});
