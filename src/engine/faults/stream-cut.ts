import { Inconclusive, Skipped } from "../model/event.js";
import { cutStream } from "../protocol/http/probes.js";
import { checkAlive, readBack, retry } from "../trial/steps.js";
import { defineFault } from "./fault.js";

export const streamCut = defineFault({
  name: "stream-cut",
  summary: "The response stream is cut as it begins. The client sends the call again.",
  needs: ["http"],
  byDefault: "always",
  requires: ["stream-cut", "retried", "served-afterwards"],
  state: "judged",
  timing: true,
  sends: ({ retries }) => 1 + Math.min(1, retries),
  async run(trial) {
    if (!trial.session.http && trial.history.scenario?.expect.private)
      throw new Skipped("On SSE the stream is the session, and its private state goes with it.");
    const call = trial.nextCall();
    if (!(await cutStream(trial.session, trial.send(call, { drop: true }))))
      throw new Inconclusive("No response began, so none was cut.");
    trial.fired("The response stream was cut.");
    // The retry comes after the first attempt has had its time, as a client's would.
    await trial.pause(trial.baseline.callMs + 20);
    await retry(trial, call);
    await checkAlive(trial);
    await readBack(trial);
  },
});
