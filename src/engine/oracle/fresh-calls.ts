import { type Call, callsOf, type History } from "../model/history.js";
import type { AssessedState } from "./assess.js";
import type { Baseline } from "./baseline.js";
import { marksOf } from "./replies.js";

/** Whether a new call after a restart did not work, though the series shows that it should have. */
export function isStuck(call: Call, history: History, baseline: Baseline, states: readonly AssessedState[]): boolean {
  const last = call.attempts.at(-1);
  if (!last || baseline.replies.outcomeOf(call, history.dir) === "acknowledged") return false;
  // A reply may be worded otherwise for having cleaned up.
  if (states.some(({ assessment }) => assessment.applied.includes(call))) return false;
  const mayHaveRunOut = callsOf(history).indexOf(call) >= baseline.repeatable;
  return !(last.reply && mayHaveRunOut && baseline.refusals.matches(marksOf(last, history.dir), true));
}
