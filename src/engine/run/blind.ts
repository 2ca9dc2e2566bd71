// What to say, and what to hold back, where nothing shows a call's effect.

import { named, quote } from "../base/quote.js";
import type { Scenario } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { usesSlot } from "../plan/placeholders.js";

/** A tool that may write changed nothing in `{{dir}}`, and no reader shows it. Its data may be the real data. */
export function isolationUnproved(baseline: Baseline): boolean {
  return leavesNoTrace(baseline) && (!baseline.contained || baseline.external);
}

function leavesNoTrace({ isolated, external, works, readsOnly, visible, touchesDir }: Baseline): boolean {
  // A file, such as a log, says nothing of where the data under `{{trial}}` went.
  return isolated && works && !readsOnly && !visible && (external || !touchesDir);
}

/** The plan speaks of a write, asks nothing of the reply, and no reader and no file shows one. */
export function showsNothing({ expect }: Scenario, baseline: Baseline): boolean {
  return leavesNoTrace(baseline) && baseline.writes && !expect.succeeds && !expect.replyContains;
}

export function blindReason({ call, observe }: Scenario, baseline: Baseline): string {
  const tool = named(call.tool);
  const { ignore: _, ...observer } = observe ?? {};
  const advice =
    Object.keys(observer).length > 0
      ? `The observer shows no change after ${tool}. Give an "observe" that shows its effect, and put {{token}} in the call.`
      : `Nothing shows what ${tool} changes. Add an "observe", such as {"tool": "<a tool that reads it back>"}.`;
  if (baseline.undecodable)
    return `${tool} writes to ${quote(baseline.undecodable)}, which cannot be decoded. ${advice} If that file is not state, name it in observe.ignore.`;
  const { changedFiles } = baseline;
  if (changedFiles.length > 0 && changedFiles.every(({ calls }) => calls.length === 0) && usesSlot(call, "token"))
    return `${tool} writes to its files, and neither they nor the observer show its {{token}}, so it may drop that argument. Put {{token}} in one that it stores.`;
  if (!isolationUnproved(baseline)) return advice;
  if (baseline.external)
    return `${advice} Until then nothing shows that the plan is isolated, so ${tool} was not called again: check that the target reads the variable or argument that holds {{trial}}.`;
  return `${advice} Nothing changed in {{dir}} either, so the plan may not be isolated, and ${tool} was not called again: check that the target reads the variable or argument that holds {{dir}}.`;
}
