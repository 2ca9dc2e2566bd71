import { named } from "../base/quote.js";
import { hint } from "../model/mcp.js";
import { defineCheck } from "./check.js";
import { firstDeviation } from "./deviations.js";

export const duplicateEffect = defineCheck({
  name: "duplicate-effect",
  summary:
    "A retry applied twice. An error when the tool says it is idempotent or read-only, or `expect.retrySafe` is set; else a warning.",
  shownBy: ["lost-reply", "stall", "stream-cut"],
  find(evidence) {
    const deviation = firstDeviation(evidence, "duplicated");
    if (!deviation) return [];
    const { tool } = evidence.baseline;
    const claim = (["idempotentHint", "readOnlyHint"] as const).find((name) => hint(tool, name));
    const promise = claim
      ? `The tool's promise: ${claim}.`
      : evidence.history.scenario?.expect.retrySafe && "The plan: expect.retrySafe.";
    return [
      {
        ...deviation,
        level: promise ? "error" : "warning",
        cause: "retry",
        summary: `A retried ${named(tool?.name)} was applied twice.`,
        basis: promise || "Practice: agents retry after a lost reply. The tool does not claim to be idempotent.",
        fix: "Recognise a repeat by a key in its arguments, stored in the same write as the effect, and answer it as the first time.",
      },
    ];
  },
});
