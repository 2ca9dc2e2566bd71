import { defineCheck } from "./check.js";
import { firstDeviation, stateCause, stateFix } from "./deviations.js";

export const lostWrite = defineCheck({
  name: "lost-write",
  summary: "An acknowledged write is gone.",
  find(evidence) {
    const deviation = firstDeviation(evidence, "lost");
    if (!deviation) return [];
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
