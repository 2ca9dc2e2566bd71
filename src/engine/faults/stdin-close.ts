import { readAfterRestart } from "../trial/steps.js";
import { defineFault } from "./fault.js";

export const stdinClose = defineFault({
  name: "stdin-close",
  summary: "Its input closes, when it is idle and right after a call.",
  needs: ["pipes"],
  cases: [
    { variant: "idle", tool: "unused" },
    { variant: "after-call", tool: "needed" },
  ],
  byDefault: "always",
  requires: ["input-closed"],
  endsProcess: true,
  state: "seen",
  sends: () => 1,
  async run(trial) {
    if (trial.history.scenario) await trial.call();
    trial.fired("Stdin was closed.");
    await trial.session.leave({ atOnce: true });
    await readAfterRestart(trial);
  },
});
