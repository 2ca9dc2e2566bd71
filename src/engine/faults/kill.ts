import { ChangeTrap } from "../trial/change-trap.js";
import type { Call } from "../trial/history.js";
import { retry, settle, writeFirst } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import { Inconclusive, Skipped } from "../wire/events.js";
import { defineFault } from "./fault.js";

const EARLIER_WRITES = 2;

export const kill = defineFault({
  name: "kill",
  summary:
    "SIGKILL of the whole process tree, with acknowledged writes in place: just after the request, at the first " +
    "change in {{dir}}, and just after the reply. Then a restart, a reading and a retry.",
  needs: ["process"],
  cases: ["after-request", "first-change", "after-reply"].map((variant) => ({ variant, tool: "needed" })),
  byDefault: "if-isolated",
  state: "stored",
  several: true,
  timing: true,
  sends: (retries) => EARLIER_WRITES + 1 + Math.min(1, retries),
  async run(trial, variant) {
    if (variant === "first-change" && !trial.baseline.changesDir)
      throw new Skipped("The call changes nothing in {{dir}}.");
    await writeFirst(trial, EARLIER_WRITES);
    const call = trial.nextCall();
    if (variant === "first-change") await trial.stage.quietly(() => killAtFirstChange(trial, call));
    else if (variant === "after-reply") await trial.answered(trial.send(call, { drop: true }));
    else await trial.send(call, { optional: true }).sent;
    await trial.session.kill(variant ?? "");
    trial.fired(`The process tree was killed (${variant}).`);
    await trial.restart();
    await settle(trial, "restarted");
    if (trial.retries === 0) return;
    await retry(trial, call);
    await settle(trial, "retried");
  },
});

async function killAtFirstChange(trial: Trial, call: Call): Promise<void> {
  const { callMs, lagMs } = trial.baseline;
  // An earlier write that is still on its way must not spring the trap.
  if (lagMs > 0) await trial.pause(lagMs + 50);
  const trap = new ChangeTrap(trial.dir, () => trial.session.strike("first-change"));
  try {
    const flight = trial.send(call, { optional: true });
    await flight.sent;
    const over = flight.answer.then(() => trial.pause(lagMs + 200)).catch(() => {});
    if (!(await trap.wait(callMs, over)))
      throw new Inconclusive("Nothing changed in {{dir}} during the call, so the kill missed.");
  } finally {
    trap.release();
  }
}
