import { isObject, type JsonObject, objectOf } from "../base/json.js";
import { outputMismatchOf } from "../base/output-schema.js";
import { named, quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { type Exchange, eventsOf, exchangesOf, type History, resultOf, toolOf } from "../model/history.js";
import { isModern, textsOf } from "../model/mcp.js";
import { toolExchanges } from "../protocol/tasks.js";
import { defineCheck } from "./check.js";
import { revisionOf } from "./rules/rule.js";

/** The official SDKs check a result on the server, and send this in its place. */
const CAUGHT_BY_SDK = /Output validation error|Invalid structured content/;

/** What was seen, and whatever else differs from an ordinary mismatch. */
type Problem = Pick<Violation, "observed"> & Partial<Pick<Violation, "level" | "cause" | "expected" | "basis" | "fix">>;

export const outputMismatch = defineCheck({
  name: "output-mismatch",
  summary:
    "A result breaks the tool's `outputSchema`, or a `format` in it that the official clients check. A warning for the `structuredContent` of an `isError` result.",
  restsOnAnswers: () => true,
  find({ history }) {
    if (revisionOf(history) < "2025-06-18") return [];
    // What a target makes of arguments that we spoilt, or of a store that we damaged, is another check's matter.
    const isSpoilt =
      history.calls.some(({ mutation }) => mutation?.kind === "invalid") || eventsOf(history, "damage").length > 0;
    const violations = new Map<string, Violation>();
    for (const exchange of toolExchanges(exchangesOf(history))) {
      const name = named(exchange.params.name);
      if (violations.has(name)) continue;
      const problem = (isSpoilt ? undefined : problemIn(exchange, history)) ?? problemInFailure(exchange, history);
      const cause = problem?.cause ?? name;
      if (!problem || violations.has(cause)) continue;
      violations.set(cause, {
        level: "error",
        cause,
        scope: "target",
        summary: `A result of ${name} does not fit its outputSchema.`,
        expected: "A tool with an outputSchema returns structuredContent that fits it.",
        basis:
          "Specification (server/tools): structured results must conform. The official clients throw on one that does not.",
        fix: "Make the schema and the data agree. Look at null, missing and extra fields, which often show only once there is data.",
        events: [exchange.request.seq, ...exchange.responses.map(({ seq }) => seq)],
        ...problem,
      });
    }
    return [...violations.values()];
  },
});

function problemIn(exchange: Exchange, history: History): Problem | undefined {
  const schema = toolOf(history, exchange.params.name)?.outputSchema;
  const result = resultOf(exchange);
  if (!isObject(schema)) return undefined;
  if (!result || result.isError === true) {
    const text = result ? textsOf(result).join("\n") : String(objectOf(exchange.responses[0]?.message.error).message);
    return CAUGHT_BY_SDK.test(text) ? { observed: `Its own SDK refused the result: ${quote(text, 300)}` } : undefined;
  }
  if ((result.resultType ?? "complete") !== "complete") return undefined;
  if (result.structuredContent === undefined) return { observed: "The result has no structuredContent." };
  return misfit(schema, result.structuredContent);
}

/** The 1.x client, which has no part in the modern era, holds even a failure's structuredContent to the schema. */
function problemInFailure(exchange: Exchange, history: History): Problem | undefined {
  const schema = toolOf(history, exchange.params.name)?.outputSchema;
  const { isError, structuredContent } = resultOf(exchange) ?? {};
  if (isError !== true || !isObject(schema) || !isObject(structuredContent) || isModern(revisionOf(history)))
    return undefined;
  const problem = misfit(schema, structuredContent);
  return (
    problem && {
      observed: problem.observed,
      level: "warning",
      cause: `${named(exchange.params.name)}/isError`,
      expected: "A result with isError has no structuredContent, or one that fits the outputSchema.",
      basis: "Practice: the official 1.x client throws on it, so the error's text is lost. The 2.x client takes it.",
      fix: "Leave structuredContent out of a result with isError, or let the schema describe it.",
    }
  );
}

function misfit(schema: JsonObject, content: unknown): Problem | undefined {
  const problem = outputMismatchOf(schema, content);
  // Redaction may be what broke a pattern or an enum.
  if (!problem || JSON.stringify(content).includes("[redacted:")) return undefined;
  const observed = `In structuredContent: ${quote(problem.text)}`;
  if (!problem.isFormat) return { observed };
  return {
    observed,
    basis: "Practice: the official clients check formats, and throw on a result that breaks one.",
    fix: "Send the value in that format, or take the format out of the schema. A date-time or a time needs its offset, such as Z.",
  };
}
