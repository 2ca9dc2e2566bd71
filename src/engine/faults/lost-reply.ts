import { checkAlive, readBack, retry } from "../trial/steps.js";
import { defineFault, unlessRetryRepeats } from "./fault.js";

export const lostReply = defineFault({
  name: "lost-reply",
  summary: "It does the work and the reply is dropped. The client cancels and sends the same call again.",
  byDefault: "always",
  requires: ["reply-dropped", "retried", "served-afterwards"],
  state: "judged",
  reusesProcess: unlessRetryRepeats,
  sends: ({ retries }) => 1 + retries,
  async run(trial) {
    const call = trial.nextCall();
    for (let lost = 0; lost < Math.max(1, trial.retries); lost++) {
      const pending = await trial.answered(trial.send(call, { drop: true }));
      trial.fired(`The reply to request ${pending.id} was dropped.`);
      await trial.session.cancel({ id: pending.id, abandon: () => {} });
    }
    await retry(trial, call);
    await checkAlive(trial);
    await readBack(trial);
  },
});
