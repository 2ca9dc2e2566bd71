// Only Codex's transcript says how a failed call ended. Its format is not promised, so whatever cannot be read here
// leaves the call's outcome unknown.

import { closeSync, openSync, readSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type JsonObject, objectOf, parseJson } from "../../base/json.js";
import type { CallReport } from "../../model/conversation.js";
import { failureOf, mcpAnswer, numberIn, textIn } from "./payload.js";

function endOf(path: string, bytes: number): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return "";
    const buffer = Buffer.allocUnsafe(Math.min(bytes, stats.size));
    const file = openSync(path, "r");
    try {
      return buffer.toString("utf8", 0, readSync(file, buffer, 0, buffer.length, stats.size - buffer.length));
    } finally {
      closeSync(file);
    }
  } catch {
    return "";
  }
}

type Told = Omit<CallReport, "kind">;

function mcpCall(item: JsonObject): Told {
  const call = { type: "mcp", server: textIn(item.server), tool: textIn(item.tool) ?? "", isExact: true } as const;
  if (item.status === "completed") return { ...call, input: item.arguments, outcome: "ok" };
  const error = textIn(objectOf(item.error).message);
  const output = error?.replace(/^tool call error: .*\n\nCaused by:\n\s*/, "");
  const wasRefused = /^user (rejected|cancelled)|requires approval/i.test(output ?? "");
  const outcome = wasRefused ? "not-run" : item.status === "failed" ? failureOf(output) : "unknown";
  return { ...call, input: item.arguments, ...(item.result ? mcpAnswer(item.result) : { outcome, output }) };
}

/** The hook gives only the session's folder. */
function folderOf(given: unknown): string | undefined {
  const text = textIn(given);
  try {
    return text?.startsWith("file:") ? fileURLToPath(text) : text;
  } catch {
    return undefined;
  }
}

function command(item: JsonObject): Told {
  const exitCode = numberIn(item.exit_code);
  const ended = exitCode === undefined ? "unknown" : exitCode === 0 ? "ok" : "error";
  const outcome = item.status === "declined" ? "not-run" : ended;
  const output = outcome === "error" ? textIn(item.aggregated_output) : undefined;
  return { type: "command", tool: "Bash", outcome, exitCode, output, cwd: folderOf(item.cwd), amends: true };
}

function fileChange({ status }: JsonObject): Told {
  const outcome = status === "completed" ? "ok" : status === "declined" ? "not-run" : "error";
  return { type: "edit", tool: "apply_patch", outcome, amends: true };
}

const READERS = new Map([
  ["McpToolCall", mcpCall],
  ["CommandExecution", command],
  ["FileChange", fileChange],
]);

/** The calls that ended within the last `bytes` of the transcript. */
export function completedCalls(path: string | undefined, bytes: number): CallReport[] {
  const lines = path === undefined ? [] : endOf(path, bytes).split("\n");
  return lines.flatMap((line): CallReport[] => {
    const entry = objectOf(line.includes('"item_completed"') && objectOf(parseJson(line)).payload);
    const item = objectOf(entry.item);
    const [read, id] = [READERS.get(textIn(item.type) ?? ""), textIn(item.id)];
    if (entry.type !== "item_completed" || !read || !id) return [];
    const [secs, nanos] = [numberIn(objectOf(item.duration).secs), numberIn(objectOf(item.duration).nanos)];
    const ms = secs === undefined ? undefined : Math.round(secs * 1000 + (nanos ?? 0) / 1e6);
    return [{ kind: "result", id, turn: textIn(entry.turn_id), ms, via: "transcript", ...read(item) }];
  });
}
