import { until } from "../base/wait.js";
import { Skipped } from "../model/event.js";
import { isModern } from "../model/mcp.js";
import { checkAlive } from "../trial/steps.js";
import { defineFault } from "./fault.js";

export const unansweredRequest = defineFault({
  name: "unanswered-request",
  summary: "The client declares roots, sampling and elicitation, and answers none of its requests.",
  byDefault: "always",
  requires: ["request-ignored", "served-afterwards"],
  beginsWith: "ignored-request",
  crashIsWarning: true,
  ignoreRequests: true,
  sends: () => 1,
  async run(trial) {
    const { peer } = trial.session;
    const answer = await trial.send(trial.nextCall(), { ignoreInput: true }).answer;
    const askedInline = answer.kind === "result" && answer.result.resultType === "input_required";
    const asked =
      askedInline ||
      (!isModern(peer.protocol) && (await until(() => peer.hasIgnored, trial.context.waits.askingMs, trial.signal)));
    if (!asked) throw new Skipped("The target made no request of its own.");
    trial.fired("A request of the target's was left unanswered.");
    await checkAlive(trial);
  },
});
