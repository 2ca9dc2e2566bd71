import type { Fault } from "../faults/fault.js";
import { race } from "../faults/race.js";
import { allAnswered, settle } from "../trial/steps.js";

/** The race of a minimized regression: `width` calls in place of eight. */
export function narrowRace(width: number): Fault {
  return {
    ...race,
    sends: () => width,
    async run(trial) {
      const timeoutMs = trial.stage.plan.limits.timeoutMs + Math.round(2 * width * trial.baseline.callMs);
      const calls = Array.from({ length: width }, () => trial.nextCall());
      const flights = trial.session.together(() => calls.map((call) => trial.send(call, { timeoutMs })));
      trial.fired(`${width} calls were sent before any reply was read.`);
      await allAnswered(trial, flights);
      await settle(trial, "after");
    },
  };
}
