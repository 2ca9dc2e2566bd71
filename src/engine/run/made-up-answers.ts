// An answer that the stand-in made up proves nothing about what the target does with a real one.
import type { Check } from "../checks/check.js";
import { UNCLEAR, type Violation } from "../model/finding.js";
import { eventsOf, type History } from "../model/history.js";
import { isMadeUp, routeAdvice } from "../oracle/upstream/advice.js";

/** A violation that may come of such an answer alone is a warning, with the route that settles it. */
export function unlessMadeUp(violation: Violation, check: Check, history: History): Violation {
  const before = Math.max(...violation.events);
  const latest = eventsOf(history, "upstream").findLast(({ seq }) => seq < before);
  if (violation.level !== "error" || !latest || !isMadeUp(latest) || !check.restsOnAnswers?.(violation, history))
    return violation;
  return {
    ...violation,
    level: "warning",
    cause: `${violation.cause}${UNCLEAR}`,
    // The plan asked for it, and it has not been seen to hold.
    blocksPass: violation.basis.startsWith("The plan"),
    summary: `${violation.summary.slice(0, -1)}, unless that comes of a made-up answer.`,
    fix: `${routeAdvice(latest)} If it shows with that too: ${violation.fix}`,
  };
}
