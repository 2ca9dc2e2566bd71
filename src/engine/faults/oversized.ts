import { checkAlive } from "../trial/steps.js";
import { defineFault } from "./fault.js";
import { textsIn, withLongerText } from "./longer-text.js";

/** Just past the 10 MiB at which the official SDKs give up. */
const BYTES = 11 * 1024 * 1024;

export const oversized = defineFault({
  name: "oversized",
  summary: "One request of 11 MiB.",
  byDefault: "never",
  requires: ["mutated-call-answered", "served-afterwards"],
  beginsWith: "changed-call",
  crashIsWarning: true,
  sends: () => 1,
  skip: ({ call }) => (textsIn(call.arguments).length === 0 ? "The call has no text to enlarge." : undefined),
  async run(trial) {
    const call = trial.nextCall();
    trial.caller.mutateArguments(call, { kind: "oversized", detail: "one text is 11 MiB long" }, (given) =>
      withLongerText(given, " big".repeat(BYTES / 4), call.token, trial.dir),
    );
    const pending = trial.send(call);
    trial.fired("A request of 11 MiB was sent.");
    await trial.answered(pending);
    await checkAlive(trial);
  },
});
