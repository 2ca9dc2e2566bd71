import type { TrialVerdict } from "../../../store/trials.js";
import { quote } from "../base/quote.js";
import type { Check } from "../checks/check.js";
import { CHECKS } from "../checks/list.js";
import { faultNamed } from "../faults/list.js";
import type { Violation } from "../model/finding.js";
import { eventsOf, type History } from "../model/history.js";
import { hint } from "../model/mcp.js";
import { assess, judgedStates } from "../oracle/assess.js";
import type { Baseline, Controls } from "../oracle/baseline.js";
import { afterOneCall } from "../oracle/reading.js";
import { blindReason } from "./schedule.js";

export interface Judgement {
  violations: Array<{ check: Check; violation: Violation }>;
  /** What the trial is if none of its violations is an error. */
  otherwise: Exclude<TrialVerdict, "fail">;
  reason?: string;
}

/** Runs every check on a history, and says whether the trial tested what it was meant to. */
export function judge(history: History, baseline: Baseline, controls: Controls): Judgement {
  const fault = faultNamed(history.label.fault);
  const states = judgedStates(history).map((state) => ({ state, assessment: assess(history, state, baseline) }));
  const evidence = { history, baseline, controls, states, crashIsWarning: fault?.crashIsWarning ?? false };
  const violations = CHECKS.flatMap((check) => check.find(evidence).map((violation) => ({ check, violation })));
  const doubt = (reason: string): Judgement => ({ violations, otherwise: "inconclusive", reason });
  const saw = (...names: string[]): boolean => violations.some(({ check }) => names.includes(check.name));
  const fired = eventsOf(history, "fired").length > 0;

  // Under a fault, a crash or a hang is the answer, not a reason to doubt it, unless the state was the question.
  const answered = fault !== undefined && fault.state === undefined && saw("crash", "hang");
  if (history.ended && !answered) return { violations, otherwise: history.ended.verdict, reason: history.ended.reason };
  if (fault && !fired && !answered) return doubt("The fault did not reach the target.");
  const unsure = states.find(({ assessment }) => assessment.unsure)?.assessment.unsure;
  if (unsure) return doubt(unsure);

  const { scenario } = history;
  const broken =
    history.label.control === "once" &&
    baseline.by === "nothing" &&
    afterOneCall(history)?.parts.find(({ failed }) => failed);
  if (broken) return doubt(`The observer fails: ${quote(broken.text, 300)}`);
  if (history.label.control === "once" && scenario?.expect.stateContains && !afterOneCall(history))
    return doubt(blindReason(scenario));
  const needsState = fault?.state !== undefined && fault.state !== "seen" && !hint(baseline.tool, "readOnlyHint");
  if (scenario && needsState && (baseline.by === "nothing" || states.length === 0)) return doubt(blindReason(scenario));
  return { violations, otherwise: "pass" };
}
