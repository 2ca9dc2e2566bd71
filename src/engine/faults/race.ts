import { LONG_SERIES, WIDTH } from "../model/plan.js";
import { allAnswered, queuedLimit, readAfterRestart, resendRefused, settle, untilStored } from "../trial/steps.js";
import { defineFault, type Fault } from "./fault.js";
import { HELD_RETRY, overlapCases } from "./overlap.js";

/** A minimized regression races fewer calls than a plan does. */
export const raceOf = (width: number): Fault =>
  defineFault({
    name: "race",
    summary:
      "Eight distinct calls at once, against the same eight in series. Those that it refuses are sent again. On scratch " +
      "data also: one call held at each step while another runs, or with `retrySafe` its own retry, or else many quick pairs; and each call `alongside`.",
    cases: [{ tool: "needed", early: true }, ...overlapCases("one-process"), HELD_RETRY],
    byDefault: "if-read-only",
    requires: ["overlapped"],
    state: "judged",
    several: true,
    timing: true,
    traced: true,
    sends: ({ isolated }) => (isolated ? LONG_SERIES : width),
    async run(trial) {
      const calls = Array.from({ length: width }, () => trial.nextCall());
      const timeoutMs = queuedLimit(trial, width);
      const pending = trial.session.together(() => calls.map((call) => trial.send(call, { timeoutMs })));
      trial.fired(`${width} calls were sent before any reply was read.`);
      await allAnswered(trial, pending);
      if ((await settle(trial, "after")) === "wrong") return;
      if ((await resendRefused(trial)) && (await settle(trial, "resent")) === "wrong") return;
      await untilStored(trial);
      await readAfterRestart(trial);
    },
  });

export const race = raceOf(WIDTH);
