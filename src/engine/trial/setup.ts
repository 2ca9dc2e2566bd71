// A scenario's setup calls. Most make data. Some act on their process alone, as a login does, and each new one needs them.
import { named, quote } from "../base/quote.js";
import { Inconclusive } from "../model/event.js";
import { type Call, replyText, setupOf, succeeded } from "../model/history.js";
import { FolderWatch } from "../observers/folder-watch.js";
import { setupLabel } from "../oracle/inference/resuming.js";
import type { Session } from "../protocol/session.js";
import type { Caller, PendingCall } from "./caller.js";
import { outwaitLock, type Waiting } from "./lock-wait.js";
import type { TrialObserver } from "./trial-observer.js";

/** What the setup needs of a trial. */
interface Calling extends Waiting {
  session: Session;
  caller: Caller;
  reader: TrialObserver;
  setupAgain: readonly number[];
  send(call: Call, options?: { timeoutMs: number }): PendingCall;
}

/** With `watched`, the files that each call changes are noted. */
export async function runSetup(trial: Calling, watched: boolean): Promise<void> {
  for (const [index, step] of (trial.history.scenario?.setup ?? []).entries()) {
    const watch = watched ? new FolderWatch(trial.dir, trial.reader.isIgnored) : undefined;
    const { call, attempt, answer } = trial.send(trial.caller.prepare(trial.session, "setup", step));
    await answer;
    if (!succeeded(attempt)) {
      const problem = attempt.reply ? quote(replyText(attempt), 300) : "no answer";
      throw new Inconclusive(`Setup call ${index} (${named(step.tool)}) failed: ${problem}`);
    }
    const changed = watch?.changes([]) ?? [];
    if (changed.length > 0) trial.historyWriter.record({ kind: "files", label: setupLabel(call), changed });
  }
}

/** Makes a setup call in the newest process too. It may be refused: what it makes may be there already. */
export async function repeatSetupCall(trial: Calling, call: Call, patienceMs: number = 0): Promise<string | undefined> {
  const { attempt, answer } = trial.send(call, { timeoutMs: trial.context.plan.limits.timeoutMs + patienceMs });
  await answer;
  return attempt.reply && !succeeded(attempt) ? replyText(attempt) : undefined;
}

/** Gives a new process the setup calls that the controls have shown it to need. What follows shows whether they worked. */
export async function setUpAgain(trial: Calling): Promise<void> {
  for (const call of setupOf(trial.history).filter(({ n }) => trial.setupAgain.includes(n))) {
    await outwaitLock(trial, async (patienceMs) => {
      const refusal = await repeatSetupCall(trial, call, patienceMs);
      return refusal === undefined ? refusal : { problem: `${named(call.tool)} failed with ${quote(refusal)}` };
    });
  }
}
