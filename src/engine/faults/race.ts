import { WIDTH } from "../model/plan.js";
import { allAnswered, queuedLimit, settle } from "../trial/steps.js";
import { defineFault, type Fault } from "./fault.js";

/** A minimized regression races fewer calls than a plan does. */
export const raceOf = (width: number): Fault =>
  defineFault({
    name: "race",
    summary: "Eight distinct calls at once, against the same eight in series.",
    byDefault: "if-read-only",
    state: "judged",
    several: true,
    timing: true,
    sends: () => width,
    async run(trial) {
      const calls = Array.from({ length: width }, () => trial.nextCall());
      const timeoutMs = queuedLimit(trial, width);
      const pending = trial.session.together(() => calls.map((call) => trial.send(call, { timeoutMs })));
      trial.fired(`${width} calls were sent before any reply was read.`);
      await allAnswered(trial, pending);
      await settle(trial, "after");
    },
  });

export const race = raceOf(WIDTH);
