import { Skipped } from "../model/event.js";
import { observation } from "../model/history.js";
import { assess } from "../oracle/assess.js";
import { awkwardText as decorate } from "../oracle/awkward.js";
import { isPerCall, usesSlot } from "../plan/placeholders.js";
import { readBack } from "../trial/steps.js";
import { defineFault } from "./fault.js";

export const awkwardText = defineFault({
  name: "awkward-text",
  summary: "The token carries quotes, `$&`, backslashes, a line break and kilobytes of multi-byte text.",
  byDefault: "if-isolated",
  requires: ["awkward-call-answered"],
  state: "written",
  reusesProcess: () => true,
  sends: () => 1,
  skip(scenario, { visible, tokens }) {
    if (!usesSlot(scenario.call, "token")) return "The call has no {{token}}.";
    return visible && tokens.length === 0 ? "The token does not show in the state." : undefined;
  },
  async run(trial) {
    const pending = trial.send(trial.nextCall({ decorate }));
    trial.fired("A call with awkward text was sent.");
    await trial.answered(pending);
    await readBack(trial);
    const state = observation(trial.history, "after");
    if (state && isPerCall(trial.observer) && assess(trial.history, state, trial.baseline).unsure) {
      throw new Skipped("The observer cannot be asked with the awkward text. Observe without {{token}} to test this.");
    }
  },
});
