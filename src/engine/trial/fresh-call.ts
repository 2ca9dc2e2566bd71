// After a restart, reading the state is not enough: a lock that was left behind shows only when the next call writes.
import { quote } from "../base/quote.js";
import { WAITS } from "../base/waits.js";
import { Inconclusive } from "../model/event.js";
import { callsOf, lastReply, setupOf } from "../model/history.js";
import { WIDTH } from "../model/plan.js";
import { assessAll } from "../oracle/assess.js";
import { isStuck } from "../oracle/fresh-calls.js";
import { outwaitLock } from "./lock-wait.js";
import { readAfterRestart, type Settled, settle, untilStored } from "./steps.js";
import type { Trial } from "./trial.js";
import type { Allowance } from "./workload.js";

/** How often one fresh call is sent at most, while a lock may yet expire. */
const MOST_SENDS = WAITS.lockMs.length + 1;

export const freshSends = ({ isolated }: Allowance): number => (isolated ? MOST_SENDS : 0);

/** Starts the target again, reads its state, and on scratch data sees that it takes a new call. */
export async function recover(trial: Trial): Promise<Settled> {
  const read = await readAfterRestart(trial);
  return read === "sound" ? makeFreshCall(trial) : read;
}

/** No series shows what to expect of more calls than it made, or of one whose forerunner or login is missing. */
function hasRoom({ history, baseline, context, sessions }: Trial): boolean {
  const { visible, readsOnly, durability, dependsOnOrder, samples } = baseline;
  const writes = visible && !readsOnly && durability?.durable === true && Boolean(samples?.series.length);
  const setUpIn = setupOf(history).at(-1)?.attempts[0]?.session;
  const isSetUp = baseline.resumes || setUpIn === sessions.length;
  return context.isolated && writes && isSetUp && !dependsOnOrder && callsOf(history).length < WIDTH;
}

export async function makeFreshCall(trial: Trial): Promise<Settled> {
  if (!hasRoom(trial)) return "sound";
  const { history, baseline, context, historyWriter } = trial;
  const call = Object.assign(trial.nextCall(), { fresh: true });
  let settled: Settled = "wrong";
  const worked = await outwaitLock(trial, async (patienceMs) => {
    const answer = await trial.send(call, { optional: true, timeoutMs: context.plan.limits.timeoutMs + patienceMs })
      .answer;
    if (answer.kind === "none") {
      if (answer.why === "timeout") historyWriter.record({ kind: "gave-up", call: call.n });
      throw new Inconclusive("A new call after the fault got no answer.");
    }
    // What a failed attempt may have stored counts as a failure under the fault, so it is read too.
    settled = await settle(trial, `fresh-${call.n}`);
    const isAcknowledged = baseline.replies.outcomeOf(call, history.dir) === "acknowledged";
    if (isAcknowledged || !isStuck(call, history, baseline, assessAll(history, baseline))) return undefined;
    return { problem: `A new call failed with ${quote(lastReply(call))}` };
  });
  if (!worked) return "wrong";
  await untilStored(trial);
  return settled;
}
