import { within } from "../base/wait.js";
import { isModern } from "../model/mcp.js";
import { UNKNOWN_METHOD } from "../protocol/messages.js";
import { checkAlive } from "../trial/steps.js";
import { defineFault } from "./fault.js";

const NOT_MESSAGES = ['{"jsonrpc":"2.0","id":', "this is not JSON", "42", "null", '{"hello":"world"}'];

/** How long after a later request's reply an earlier one may still be answered. */
const OVERTAKEN_MS = 1000;

export const garbage = defineFault({
  name: "garbage",
  summary:
    "A ping, an unknown method, an unknown notification, a stray cancel, broken JSON and non-messages. Then a valid request.",
  cases: [{ tool: "unused" }],
  byDefault: "always",
  requires: ["garbage-sent", "served-afterwards"],
  crashIsWarning: true,
  sends: () => 0,
  async run(trial) {
    const { peer } = trial.session;
    // What is well-formed goes first, so that a reply with no id can only be a reply to a notification.
    const methods = isModern(peer.protocol) ? [UNKNOWN_METHOD] : ["ping", UNKNOWN_METHOD];
    const requests = methods.map((method) => peer.request(method, {}, { optional: true }));
    await peer.notify(`notifications/${UNKNOWN_METHOD}`);
    await peer.notify("notifications/cancelled", { requestId: 987_654 });
    trial.fired("An unknown method, an unknown notification and a stray cancel were sent.");
    await checkAlive(trial);
    await within(Promise.all(requests.map(({ answer }) => answer)), OVERTAKEN_MS, trial.signal);

    for (const text of NOT_MESSAGES) await peer.sendGarbage(text);
    trial.fired("Broken JSON and non-messages were sent.");
    await checkAlive(trial);
  },
});
