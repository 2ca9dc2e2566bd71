import { isObject, type JsonObject, objectOf } from "../../base/json.js";
import { schemaProblem } from "../../base/json-schema.js";
import { type EventOf, type Exchange, resultOf } from "../../model/history.js";
import { isModern, LATEST_LEGACY, MODERN, type Revision } from "../../model/mcp.js";
import { taskIn, toolExchanges } from "../../protocol/tasks.js";
import { type ShapeProblem, shapeProblems, valueAt } from "./shapes/validate.js";

/** One place in a message that does not fit the revision's schema. */
export interface Malformed extends ShapeProblem {
  part: "result" | "params";
  /** Of a result, its request's. */
  method: string;
  /** What is there. */
  value: unknown;
  events: number[];
}

/** The revision that a field came with. The official clients hold it to its type in the earlier ones too. */
const FIELD_SINCE = new Map<PropertyKey, Revision>([
  ["completions", "2025-03-26"],
  ...["title", "structuredContent", "outputSchema", "lastModified"].map((field) => [field, "2025-06-18"] as const),
  ...["icons", "websiteUrl", "execution", "tasks"].map((field) => [field, LATEST_LEGACY] as const),
  ["extensions", MODERN],
]);

/** Whether only the official clients object: the revision does not know the field, or allows a time in this form. */
export function isPractice(revision: string, { path, value }: Malformed): boolean {
  if (path.at(-1) === "lastModified" && typeof value === "string") return true;
  const own = path.includes("properties") ? path.slice(0, path.indexOf("properties")) : path;
  return own.some((field) => revision < (FIELD_SINCE.get(field) ?? ""));
}

export function isCaching({ part, method, path: [field] }: Malformed): boolean {
  return (
    part === "result" &&
    !method.startsWith("tasks/") &&
    method !== "tools/call" &&
    (field === "ttlMs" || field === "cacheScope")
  );
}

/** Which shape a result must have. Of a modern result of an unknown type, that type is all that can be faulted. */
function shapeOf(revision: string, { method, params }: Exchange, result: JsonObject): string {
  if (method === "tools/call" && taskIn(params, result)) return "task";
  const { resultType } = result;
  if (!isModern(revision) || typeof resultType !== "string" || resultType === "complete") return method;
  return resultType === "input_required" ? resultType : "";
}

/** Whether `bad-schema` reports this as an error already: a tool's schema that is none, or has the wrong root. */
function isOfToolSchema(revision: string, result: JsonObject, { path }: ShapeProblem): boolean {
  const [list, , field, keyword] = path;
  if (list !== "tools" || (field !== "inputSchema" && field !== "outputSchema")) return false;
  if (keyword === undefined || keyword === "type") return field === "inputSchema" || !isModern(revision);
  return revision >= LATEST_LEGACY && schemaProblem(objectOf(valueAt(result, path.slice(0, 3)))) !== undefined;
}

/** Holds every result and all params against the revision's schema. */
export function malformedIn(
  revision: string,
  exchanges: readonly Exchange[],
  received: readonly EventOf<"received">[],
): Malformed[] {
  const outcomesOfTasks = toolExchanges(
    exchanges.filter((one) => one.method.startsWith("tasks/") || taskIn(one.params, resultOf(one) ?? {})),
  );
  const inResults = [...exchanges, ...outcomesOfTasks].flatMap((exchange): Malformed[] => {
    const result = resultOf(exchange);
    if (!isObject(result)) return [];
    const { method, request, responses } = exchange;
    const events = [request.seq, ...responses.slice(0, 1).map(({ seq }) => seq)];
    return shapeProblems(revision, "result", shapeOf(revision, exchange, result), result)
      .filter((problem) => !isOfToolSchema(revision, result, problem))
      .map((problem) => ({ ...problem, part: "result", method, value: valueAt(result, problem.path), events }));
  });
  const inParams = received.flatMap(({ message: { method, params }, seq }): Malformed[] =>
    typeof method !== "string"
      ? []
      : shapeProblems(revision, "params", method, params).map((problem) => ({
          ...problem,
          part: "params",
          method,
          value: valueAt(params, problem.path),
          events: [seq],
        })),
  );
  return [...inResults, ...inParams];
}
