import { named } from "../base/quote.js";
import { eventsOf } from "../model/history.js";
import { hint } from "../model/mcp.js";
import { twinRecordsIn } from "../oracle/twins.js";
import { defineCheck } from "./check.js";
import { violationFrom, violationsOfKind } from "./mismatches.js";
import { resentSearch } from "./upstream/resent-search.js";
import { resentWrite } from "./upstream/resent-write.js";

export const duplicateEffect = defineCheck({
  name: "duplicate-effect",
  summary:
    "A retry applied twice. An error when the tool says it is idempotent or read-only, or the plan has `expect.retrySafe` or the " +
    "model `set`; else a warning. One call that makes two records alike is an error. So is a write that it sends to its API again after an unclear outcome, where the tool or the plan says that the call writes.",
  shownBy: ["lost-reply", "stall", "stream-cut"],
  find(evidence) {
    const { history, baseline } = evidence;
    const tool = named(baseline.tool?.name);
    const { retrySafe, model } = history.scenario?.expect ?? {};
    const claim = (["idempotentHint", "readOnlyHint"] as const).find((name) => hint(baseline.tool, name));
    const byPlan = retrySafe ? "The plan: expect.retrySafe." : model === "set" && "The plan: expect.model.";
    const promise = claim ? `The tool's promise: ${claim}.` : byPlan;
    const twins = history.label.control ? twinRecordsIn(history, baseline) : undefined;
    return [
      ...violationsOfKind(evidence, "duplicated", {
        level: promise ? "error" : "warning",
        cause: "retry",
        summary: `A retried ${tool} was applied twice.`,
        basis: promise || "Practice: agents retry after a lost reply. The tool does not claim to be idempotent.",
        fix: "Recognise a repeat by a key in its arguments, stored in the same write as the effect, and answer it as the first time.",
      }),
      ...resentWrite(evidence),
      ...resentSearch(evidence),
      ...violationFrom(
        twins ? [twins] : [],
        {
          level: "error",
          cause: "plain",
          summary: `One ${tool} was applied twice.`,
          basis: "Practice: a call that is sent once takes effect once.",
          fix: "Look for a write that is made in two places, or a retry inside the server.",
        },
        eventsOf(history, "state")
          .slice(-1)
          .map(({ seq }) => seq),
      ),
    ];
  },
});
