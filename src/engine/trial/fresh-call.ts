// After a restart, reading the state is not enough: a lock that was left behind shows only when the next call writes.
import { quote } from "../base/quote.js";
import { Inconclusive } from "../model/event.js";
import { callsOf, lastReply, succeeded } from "../model/history.js";
import { WIDTH } from "../model/plan.js";
import { assessAll } from "../oracle/assess.js";
import { isStuck } from "../oracle/fresh-calls.js";
import { readAfterRestart, type Settled, settle, untilStored } from "./steps.js";
import type { Trial } from "./trial.js";
import type { Allowance } from "./workload.js";

/** How often one fresh call is sent at most, while a lock may yet expire. */
const MOST_SENDS = 5;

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
  const setUpIn = history.calls.findLast(({ role }) => role === "setup")?.attempts[0]?.session;
  const isSetUp = baseline.resumes || setUpIn === sessions.length;
  return context.isolated && writes && isSetUp && !dependsOnOrder && callsOf(history).length < WIDTH;
}

export async function makeFreshCall(trial: Trial): Promise<Settled> {
  if (!hasRoom(trial)) return "sound";
  const { history, baseline, context, historyWriter } = trial;
  const call = Object.assign(trial.nextCall(), { fresh: true });
  const pauses = trial.mayBeLocked() ? context.waits.lockMs.slice(0, MOST_SENDS - 1) : [];
  const patience = pauses.reduce((sum, ms) => sum + ms, 0);
  const timeoutMs = context.plan.limits.timeoutMs + patience;
  const began = performance.now();
  let refusal: string | undefined;
  for (let tries = 0; ; tries++) {
    const { answer, attempt } = trial.send(call, { optional: true, timeoutMs });
    const answered = await answer;
    if (answered.kind === "none") {
      if (answered.why === "timeout") historyWriter.record({ kind: "gave-up", call: call.n });
      throw new Inconclusive("A new call after the fault got no answer.");
    }
    const ms = Math.round(performance.now() - began);
    // What a failed attempt may have stored counts as a failure under the fault, so it is read too.
    const settled = await settle(trial, `fresh-${call.n}`);
    if (!isStuck(call, history, baseline, assessAll(history, baseline))) {
      if (refusal !== undefined && succeeded(attempt)) historyWriter.record({ kind: "waited", ms, problem: refusal });
      await untilStored(trial);
      return settled;
    }
    refusal ??= `A new call failed with ${quote(lastReply(call))}`;
    const pause = pauses[tries];
    if (pause === undefined || (tries > 0 && ms > patience)) return "wrong";
    await trial.pause(pause);
  }
}
