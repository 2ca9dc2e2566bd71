import { readAfterRestart, writeFirst } from "../trial/steps.js";
import { defineFault } from "./fault.js";

/** How long a host waits for a signal to work before it closes the pipes. */
const GRACE_MS = 300;

export const signal = defineFault({
  name: "signal",
  summary: "SIGTERM, or SIGINT, with a call in flight. Then the client leaves.",
  needs: ["signals"],
  cases: ["SIGTERM", "SIGINT"].map((variant) => ({ variant, tool: "used" })),
  byDefault: "if-read-only",
  requires: ["signalled"],
  endsProcess: true,
  state: "seen",
  several: true,
  timing: true,
  sends: () => 2,
  async run(trial, variant) {
    const { session, history } = trial;
    if (history.scenario) {
      await writeFirst(trial, 1);
      await trial.send(trial.nextCall(), { optional: true }).sent;
    }
    if (!session.tree || session.tree.exit) return;
    session.act("signal", variant);
    session.tree.signalRoot(variant as NodeJS.Signals);
    trial.fired(`${variant} was sent.`);
    await session.tree.ended(GRACE_MS, trial.signal);
    await session.leave();
    await readAfterRestart(trial);
  },
});
