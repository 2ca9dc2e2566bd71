import { Inconclusive, Skipped } from "../model/event.js";
import type { Call } from "../model/history.js";
import { accepted } from "../oracle/standing.js";
import { ChangeTrap } from "../trial/change-trap.js";
import { retry, settle, writeFirst } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import { defineFault } from "./fault.js";

const EARLIER_WRITES = 2;
/** How often the first change is aimed at in one trial. */
const SHOTS = 3;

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
  sends: (retries) => EARLIER_WRITES + SHOTS + Math.min(1, retries),
  async run(trial, variant) {
    if (variant === "first-change" && !trial.baseline.changesDir)
      throw new Skipped("The call changes nothing in {{dir}}.");
    await writeFirst(trial, EARLIER_WRITES);
    for (let shots = variant === "first-change" ? SHOTS : 1; ; shots--) {
      const call = trial.nextCall();
      await killDuring(trial, call, variant ?? "");
      await trial.restart();
      if (!(await settle(trial, "restarted"))) return;
      // A kill that came after the whole write shows little, so it is aimed again.
      const late = call.attempts.some((attempt) => accepted(attempt, trial.baseline.literal));
      if (late && shots > 1 && call.n < trial.baseline.repeatable) continue;
      if (trial.retries === 0) return;
      await retry(trial, call);
      await settle(trial, "retried");
      return;
    }
  },
});

async function killDuring(trial: Trial, call: Call, variant: string): Promise<void> {
  if (variant === "first-change") await trial.context.withStartsPaused(() => killAtFirstChange(trial, call));
  else if (variant === "after-reply") await trial.answered(trial.send(call, { drop: true }));
  else await trial.send(call, { optional: true }).sent;
  await trial.session.kill(variant);
  trial.fired(`The process tree was killed (${variant}).`);
}

async function killAtFirstChange(trial: Trial, call: Call): Promise<void> {
  const { callMs, lagMs } = trial.baseline;
  // An earlier write that is still on its way must not spring the trap.
  if (lagMs > 0) await trial.pause(lagMs + 50);
  const trap = new ChangeTrap(trial.dir, () => trial.session.killNow("first-change"));
  try {
    const pending = trial.send(call, { optional: true });
    await pending.sent;
    const over = pending.answer.then(() => trial.pause(lagMs + 200)).catch(() => {});
    if (!(await trap.wait(callMs, over)))
      throw new Inconclusive("Nothing changed in {{dir}} during the call, so the kill missed.");
  } finally {
    trap.release();
  }
}
