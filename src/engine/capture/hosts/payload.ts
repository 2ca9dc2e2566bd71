// What the hosts' payloads have in common. Nothing in one is trusted to have its documented type.
import { arrayOf, isObject, type JsonObject, objectOf, parseJson } from "../../base/json.js";
import type { AgentOutcome, CallReport } from "../../model/conversation.js";
import { textsOf } from "../../model/mcp.js";

export const textIn = (value: unknown): string | undefined => (typeof value === "string" && value) || undefined;

export const numberIn = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);

/** Some fields hold JSON either as it is or as its text. */
export const unpacked = (value: unknown): unknown => (typeof value === "string" ? (parseJson(value) ?? value) : value);

/** How clients and servers say that nobody knows what became of a call. */
const NO_ANSWER =
  /(connection|transport|channel|stream) (was )?(closed|lost|reset)|timed out|(request|call|connection|socket|read|gateway) timeout\b(?! (must|is|should))|timeout( of \d| after| exceeded| while| waiting|error)|(^|: )timeout\W*$|deadline exceeded|ECONNRESET|EPIPE|ETIMEDOUT|socket hang up|was (aborted|cancell?ed)|AbortError/i;

export const failureOf = (error: string | undefined): AgentOutcome => (NO_ANSWER.test(error ?? "") ? "lost" : "error");

/** `mcp__SERVER__TOOL`, in which the host has replaced what a model's tool name may not hold. */
export function mcpNameOf(name: string, server?: string): Pick<CallReport, "server" | "tool"> | undefined {
  const known = server && `mcp__${server.replace(/[^\w-]/g, "_")}__`;
  if (known && name.startsWith(known)) return { server, tool: name.slice(known.length) };
  const [, inName, tool] = /^mcp__(.+?)__(.+)$/s.exec(name) ?? [];
  return tool === undefined ? undefined : { server: server ?? inName, tool };
}

export const textResult = (text: string): JsonObject => ({ content: [{ type: "text", text }] });

/** An MCP tool's answer, given as a whole result, as its content alone, or as text. */
export function mcpAnswer(given: unknown): Pick<CallReport, "outcome" | "result" | "output"> {
  const isResult = isObject(given) && ("content" in given || "structuredContent" in given || "isError" in given);
  const result = isResult
    ? given
    : typeof given === "string"
      ? textResult(given)
      : isObject(given)
        ? { content: [], structuredContent: given }
        : { content: arrayOf(given) };
  if (result.isError !== true) return { outcome: "ok", result };
  const output = textsOf(result).join("\n");
  return { outcome: failureOf(output), result, output };
}

const marked = (mark: string, text: unknown): string[] =>
  textIn(text)
    ?.replace(/\n$/, "")
    .split("\n")
    .map((line) => `${mark}${line}`) ?? [];

/** The difference that some replacements make, each with `old_string` and `new_string`. */
export function diffOfReplacements(replacements: readonly unknown[]): string {
  return replacements
    .map(objectOf)
    .flatMap((one) => ["@@", ...marked("-", one.old_string), ...marked("+", one.new_string)])
    .join("\n");
}
