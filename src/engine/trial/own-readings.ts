// Steps for the faults whose states no control had, and which a comparison of their own judges.
import { WIDTH } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { isPerCall } from "../plan/placeholders.js";
import type { Trial } from "./trial.js";

export function whyNothingIsStored({
  readsOnly,
  visible,
  durability,
  contained,
  changedFiles,
}: Baseline): string | undefined {
  if (readsOnly) return "The call does not write, so there is no store to act on.";
  if (!visible) return "Nothing shows what the call stores.";
  if (contained && changedFiles.some(({ name }) => /^(~|@\w+)\//.test(name)))
    return "Its store is outside {{dir}}, where it cannot be put back between tries. Point it at {{dir}}.";
  return durability?.durable
    ? undefined
    : "The state does not outlast a clean restart, so there is no store to act on.";
}

/** Reads the state, and again for a while until `looksRight`, in case it is only late. */
export async function readUntil(trial: Trial, label: string, looksRight: () => boolean): Promise<void> {
  const { settleMs } = trial.context.waits;
  // An observer that is asked about each of many calls gets all the pauses in one.
  const isCostly = isPerCall(trial.observer) && trial.history.calls.length > 2 * WIDTH;
  await trial.observe(label);
  for (const ms of isCostly ? [settleMs.reduce((sum, one) => sum + one, 0)] : settleMs) {
    if (looksRight()) return;
    await trial.pause(ms);
    await trial.observe(label);
  }
}
