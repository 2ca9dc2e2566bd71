import { normalize } from "../base/mask.js";
import { quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { callsOf, framesOf, observation } from "../model/history.js";
import { difference } from "../oracle/features.js";
import { lastReply } from "../oracle/standing.js";
import { defineCheck } from "./check.js";
import { firstDeviation, stateCause, stateFix } from "./deviations.js";
import type { Evidence } from "./evidence.js";

export const lostWrite = defineCheck({
  name: "lost-write",
  summary:
    "An acknowledged write is gone. A warning where, with no fault, a second write is acknowledged like the first and changes nothing.",
  find(evidence) {
    const deviation = firstDeviation(evidence, "lost");
    if (!deviation) return neverStored(evidence);
    const basis = "Practice: a client that is told a write succeeded does not make it again.";
    return [
      {
        ...deviation,
        level: "error",
        cause: stateCause(evidence),
        summary: "An acknowledged write is gone.",
        basis,
        fix: stateFix(evidence),
      },
    ];
  },
});

/** The series is the measure for every fault, so what it loses itself would otherwise pass as normal. */
function neverStored({ history, baseline, controls }: Evidence): Violation[] {
  const [[, one, ...later] = []] = baseline.series;
  const [first, second] = callsOf(history);
  if (history !== controls.series || baseline.by !== "token" || !one || !first || !second || later.length === 0)
    return [];
  const ignored = later.every((step) => !step.present.has(1) && difference(one.change, step.change).size === 0);
  if (!ignored || normalize(lastReply(first), history.dir) !== normalize(lastReply(second), history.dir)) return [];
  return [
    {
      level: "warning",
      cause: "never-stored",
      summary: "After the first write, further ones are acknowledged and change nothing.",
      expected: "A write is stored, or its reply says that it was not.",
      observed: `The second call was answered like the first, with ${quote(lastReply(second))}, and the state stayed as it was.`,
      basis: "Practice: a client that is told a write succeeded does not make it again.",
      fix: "Answer with an error where the write is ignored. If the observer shows only the first entry, choose another.",
      events: [...framesOf([first, second]), observation(history, "step-2")?.seq ?? 0],
    },
  ];
}
