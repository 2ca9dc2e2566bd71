import { isObject, objectOf } from "../base/json.js";
import { mismatch } from "../base/json-schema.js";
import { named, quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { type Exchange, eventsOf, exchangesOf, type History, resultOf, toolOf } from "../model/history.js";
import { textsOf } from "../model/mcp.js";
import { toolExchanges } from "../protocol/tasks.js";
import { defineCheck } from "./check.js";
import { revisionOf } from "./rules/rule.js";

/** The official SDKs check a result on the server, and send this in its place. */
const CAUGHT_BY_SDK = /Output validation error|Invalid structured content/;

export const outputMismatch = defineCheck({
  name: "output-mismatch",
  summary: "A result breaks the tool's `outputSchema`.",
  find({ history }) {
    // What a target does with arguments that we spoilt is another check's matter.
    if (revisionOf(history) < "2025-06-18" || history.calls.some(({ mutation }) => mutation?.kind === "invalid"))
      return [];
    // So is what it makes of a store that we damaged.
    if (eventsOf(history, "damage").length > 0) return [];
    const violations = new Map<string, Violation>();
    for (const exchange of toolExchanges(exchangesOf(history))) {
      const name = named(exchange.params.name);
      const problem = violations.has(name) ? undefined : problemIn(exchange, history);
      if (!problem) continue;
      violations.set(name, {
        level: "error",
        cause: name,
        scope: "target",
        summary: `A result of ${name} does not fit its outputSchema.`,
        expected: "A tool with an outputSchema returns structuredContent that fits it.",
        observed: problem,
        basis:
          "Specification (server/tools): structured results must conform. The official clients throw on one that does not.",
        fix: "Make the schema and the data agree. Look at null, missing and extra fields, which often show only once there is data.",
        events: [exchange.request.seq, ...exchange.responses.map(({ seq }) => seq)],
      });
    }
    return [...violations.values()];
  },
});

function problemIn(exchange: Exchange, history: History): string | undefined {
  const schema = toolOf(history, exchange.params.name)?.outputSchema;
  const result = resultOf(exchange);
  if (!isObject(schema)) return undefined;
  if (!result || result.isError === true) {
    const text = result ? textsOf(result).join("\n") : String(objectOf(exchange.responses[0]?.message.error).message);
    return CAUGHT_BY_SDK.test(text) ? `Its own SDK refused the result: ${quote(text, 300)}` : undefined;
  }
  if ((result.resultType ?? "complete") !== "complete") return undefined;
  if (result.structuredContent === undefined) return "The result has no structuredContent.";
  const problem = mismatch(schema, result.structuredContent);
  // Redaction may be what broke a pattern or an enum.
  return problem && !JSON.stringify(result.structuredContent).includes("[redacted:")
    ? `In structuredContent: ${quote(problem)}`
    : undefined;
}
