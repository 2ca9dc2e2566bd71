import { freshSends, recover } from "../trial/fresh-call.js";
import { writeFirst } from "../trial/steps.js";
import { defineFault } from "./fault.js";

export const pipesClose = defineFault({
  name: "pipes-close",
  summary: "All three pipes close with a request in flight, as when its client is killed.",
  needs: ["pipes"],
  cases: [{ tool: "used" }],
  byDefault: "if-read-only",
  requires: ["pipes-closed"],
  endsProcess: true,
  state: "seen",
  several: true,
  timing: true,
  reusesProcess: () => true,
  sends: (allowance) => 2 + freshSends(allowance),
  async run(trial) {
    const { session, history } = trial;
    if (history.scenario) await writeFirst(trial, 1);
    // The output first, or a quick target would have answered before it closes.
    session.pipes?.closeOutput();
    if (history.scenario) trial.send(trial.nextCall(), { optional: true });
    else session.peer.request("tools/list", {}, { optional: true });
    trial.fired("All three pipes were closed with a request in flight.");
    await session.leave({ abruptly: true });
    await recover(trial);
  },
});
