// The client cancels while the API says nothing. Then the API answers, in each way that could lead to a further write.

import { once } from "node:events";
import { until, within } from "../../base/wait.js";
import { writeAfterCancelOf } from "../../checks/upstream/write-after-cancel.js";
import type { FailureName } from "../../model/upstream.js";
import type { Need } from "../../oracle/upstream/needs.js";
import { isIndirect } from "../../oracle/upstream/needs.js";
import { checkAlive } from "../../trial/steps.js";
import type { Trial } from "../../trial/trial.js";
import { ApiCaller } from "./caller.js";

/** For the requests that the call sends beside the one that is held. */
const BESIDE_MS = 50;
/** A target that waits for its API on its only thread reads no cancel until that answers. */
const BLOCKED_MS = 1000;

export async function cancelInSilence(trial: Trial): Promise<void> {
  const caller = new ApiCaller(trial);
  const needs = caller.api.needs.filter(({ why, isLate }) => !isIndirect({ why }) && !isLate);
  const tries = needs.flatMap((need, index) => {
    const writesLater = needs.slice(index + 1).some(({ writes }) => writes);
    const answers: Array<FailureName | undefined> = [
      ...(writesLater || (index === 0 && !need.writes) ? [undefined] : []),
      ...(need.writes ? (["429-short", "503"] as const) : []),
    ];
    return answers.map((answer) => ({ need, answer }));
  });
  const aborted = new Set<Need>();
  for (const { need, answer } of tries) {
    if (aborted.has(need)) continue;
    const outcome = await cancelAt(caller, need, answer);
    if (outcome === "wrote") break;
    if (outcome === "aborted") aborted.add(need);
  }
  await caller.recover();
  await caller.end();
}

/** `answer`: what ends the silence. Absent: the healthy answer. */
async function cancelAt(
  caller: ApiCaller,
  need: Need,
  answer: FailureName | undefined,
): Promise<"wrote" | "aborted" | "quiet"> {
  const { trial, standIn, api } = caller;
  const { history, context, baseline, signal } = trial;
  const pending = await untilHeld(caller, need, answer ? "ignored" : "silence");
  if (!pending) return "quiet";
  await trial.pause(BESIDE_MS);
  const cancelling = trial.session.cancel(pending).then(() => checkAlive(trial));
  await within(cancelling, BLOCKED_MS, signal);
  const hasWritten = (): boolean => writeAfterCancelOf(pending.call, history, api) !== undefined;
  const watch = (ms: number): Promise<boolean> => trial.whileIdle(until(hasWritten, ms, signal));
  // Its own timeout may come first, and lead to a retry.
  if (answer === "503") await watch(context.waits.retryMs / 2);
  await within(cancelling, 0, signal);
  const wasAborted = !standIn.isHolding;
  standIn.endSilence(answer);
  await standIn.heal();
  await cancelling;
  const wrote = await watch(answer ? context.waits.retryMs : 2 * baseline.callMs + 200);
  return wrote ? "wrote" : wasAborted ? "aborted" : "quiet";
}

/** Absent where the call, in two processes, was answered without that request. */
async function untilHeld(
  caller: ApiCaller,
  need: Need,
  failure: FailureName,
): Promise<Awaited<ReturnType<ApiCaller["send"]>>["pending"] | undefined> {
  const { standIn, trial } = caller;
  for (;;) {
    const { pending, wasFresh } = await caller.send(need, failure, 1);
    const over = new AbortController();
    void pending.answer.then(() => over.abort());
    while (!standIn.isHolding && !over.signal.aborted)
      await once(standIn, "request", { signal: over.signal }).catch(() => {});
    if (!over.signal.aborted) return pending;
    await trial.answered(pending);
    standIn.endSilence();
    await standIn.heal();
    if (wasFresh) return undefined;
    caller.retire();
  }
}
