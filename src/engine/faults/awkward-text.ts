import { Skipped } from "../model/event.js";
import { observation } from "../model/history.js";
import { assess } from "../oracle/assess.js";
import { awkwardText as decorate } from "../oracle/awkward.js";
import { usesSlot } from "../plan/placeholders.js";
import { settle } from "../trial/steps.js";
import { defineFault } from "./fault.js";

export const awkwardText = defineFault({
  name: "awkward-text",
  summary: "The token carries quotes, `$&`, backslashes, a line break and kilobytes of multi-byte text.",
  byDefault: "if-isolated",
  state: "written",
  sends: () => 1,
  skip(scenario, { by }) {
    if (!usesSlot(scenario.call, "token")) return "The call has no {{token}}.";
    return by === "amounts" ? "The token does not show in the state." : undefined;
  },
  async run(trial) {
    const pending = trial.send(trial.nextCall({ decorate }));
    trial.fired("A call with awkward text was sent.");
    await trial.answered(pending);
    await settle(trial, "after");
    const state = observation(trial.history, "after");
    if (state && trial.baseline.lens.absent && assess(trial.history, state, trial.baseline).unsure) {
      throw new Skipped("The observer cannot be asked with the awkward text. Observe without {{token}} to test this.");
    }
  },
});
