import { freshSends, recover } from "../trial/fresh-call.js";
import { type CaseTrial, defineFault } from "./fault.js";

/** As a script does that pipes its requests in. Its output is still read. */
const inFlight: CaseTrial = {
  reusesProcess: () => false,
  async run(trial) {
    trial.send(trial.nextCall(), { optional: true });
    trial.fired("Stdin was closed with the call in flight.");
    await trial.session.leave({ atOnce: true });
    await recover(trial);
  },
};

export const stdinClose = defineFault({
  name: "stdin-close",
  summary: "Its input closes: when it is idle, right after a call, and on scratch data with the call in flight.",
  needs: ["pipes"],
  cases: [
    { variant: "idle", tool: "unused" },
    { variant: "after-call", tool: "needed" },
    { variant: "in-flight", tool: "needed", extra: true, trials: ({ writes }) => (writes ? [inFlight] : []) },
  ],
  byDefault: "always",
  requires: ["input-closed"],
  endsProcess: true,
  state: "seen",
  reusesProcess: () => true,
  sends: (allowance) => 1 + freshSends(allowance),
  async run(trial) {
    if (trial.history.scenario) await trial.call();
    trial.fired("Stdin was closed.");
    await trial.session.leave({ atOnce: true });
    await recover(trial);
  },
});
