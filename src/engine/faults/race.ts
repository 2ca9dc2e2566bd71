import { allAnswered, settle, WIDTH } from "../trial/steps.js";
import { defineFault } from "./fault.js";

export const race = defineFault({
  name: "race",
  summary: "Eight distinct calls at once, against the same eight in series.",
  byDefault: "if-read-only",
  state: "judged",
  several: true,
  timing: true,
  sends: () => WIDTH,
  async run(trial) {
    const calls = Array.from({ length: WIDTH }, () => trial.nextCall());
    // A sound server may queue them, so each gets as long as all of them.
    const timeoutMs = trial.stage.plan.limits.timeoutMs + Math.round(2 * WIDTH * trial.baseline.callMs);
    const flights = trial.session.together(() => calls.map((call) => trial.send(call, { timeoutMs })));
    trial.fired(`${WIDTH} calls were sent before any reply was read.`);
    await allAnswered(trial, flights);
    await settle(trial, "after");
  },
});
