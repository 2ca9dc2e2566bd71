import { arrayOf, isObject, type JsonObject, objectOf } from "../../base/json.js";
import type { CallReport, FileDiff } from "../../model/conversation.js";
import { groupedEntries, HOOK_SECONDS, type HookHost } from "./host.js";
import {
  diffOfReplacements,
  failureOf,
  mcpAnswer,
  mcpNameOf,
  numberIn,
  textIn,
  textResult,
  unpacked,
} from "./payload.js";

const SHELLS = ["Bash", "PowerShell"];
const EDITORS = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

/** A failure fires a hook of its own, so only a call that may never come back needs one before it. */
const MATCHERS = {
  UserPromptSubmit: undefined,
  PreToolUse: "mcp__.*",
  PostToolUse: "*",
  PostToolUseFailure: "*",
  Stop: undefined,
};

const fileOf = (input: JsonObject): string => textIn(input.file_path) ?? textIn(input.notebook_path) ?? "";

function callOf(payload: JsonObject): Omit<CallReport, "kind" | "outcome"> {
  const tool = textIn(payload.tool_name) ?? "";
  const input = objectOf(payload.tool_input);
  const known = { id: textIn(payload.tool_use_id), turn: textIn(payload.prompt_id), tool };
  const mcp = mcpNameOf(tool, textIn(objectOf(payload.mcp_server).name));
  if (mcp) return { ...known, type: "mcp", ...mcp, input };
  if (SHELLS.includes(tool)) return { ...known, type: "command", input: input.command, cwd: textIn(payload.cwd) };
  return EDITORS.includes(tool) ? { ...known, type: "edit", input: fileOf(input) } : { ...known, type: "tool", input };
}

function diffOf(input: JsonObject, response: JsonObject): FileDiff {
  const hunks = arrayOf(response.structuredPatch).map(objectOf);
  const whole = { old_string: input.old_string, new_string: input.new_string ?? input.content ?? input.new_source };
  const diff =
    hunks.length > 0
      ? hunks
          .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
            `@@ -${numberIn(oldStart)},${numberIn(oldLines)} +${numberIn(newStart)},${numberIn(newLines)} @@`,
            ...arrayOf(lines).map((line) => textIn(line) ?? ""),
          ])
          .join("\n")
      : diffOfReplacements(Array.isArray(input.edits) ? input.edits : [whole]);
  return { file: fileOf(input), diff };
}

function succeeded(type: CallReport["type"], payload: JsonObject): Partial<CallReport> {
  const given = payload.tool_response;
  const response = objectOf(given);
  if (type === "edit") return { diffs: [diffOf(objectOf(payload.tool_input), response)] };
  if (type === "command") {
    const output = textIn(given) ?? [response.stdout, response.stderr].flatMap((one) => textIn(one) ?? []).join("\n");
    // One that was sent to the background has only begun.
    const outcome = response.interrupted === true ? "lost" : response.backgroundTaskId ? "unknown" : "ok";
    return { outcome, output };
  }
  if (type !== "mcp") return {};
  // Structured content comes as its text, in place of the result.
  const structured = unpacked(given);
  return typeof given === "string" && isObject(structured)
    ? { result: { ...textResult(given), structuredContent: structured } }
    : mcpAnswer(given);
}

function failed(type: CallReport["type"], payload: JsonObject): Partial<CallReport> {
  const error = textIn(payload.error) ?? "";
  if (payload.is_interrupt === true) return { outcome: "lost", output: error };
  const [, code, output] = (type === "command" && /^Exit code (\d+)\n?(.*)$/s.exec(error)) || [];
  if (code === undefined) return { outcome: failureOf(error), output: error };
  return { outcome: /^Command timed out/.test(output ?? "") ? "lost" : "error", exitCode: Number(code), output };
}

export const claudeCode: HookHost = {
  name: "claude-code",
  title: "Claude Code",
  file: ".claude/settings.json",
  entries: (command) => groupedEntries(MATCHERS, command, HOOK_SECONDS),
  advice: "Start a new session of Claude Code; /hooks there lists them.",
  read(payload) {
    const event = payload.hook_event_name;
    const turn = textIn(payload.prompt_id);
    if (event === "UserPromptSubmit") return [{ kind: "turn", turn, prompt: textIn(payload.prompt) }];
    if (event === "Stop") return [{ kind: "turn-end", turn }];
    const call = callOf(payload);
    // A call that is refused permission fires nothing more.
    if (event === "PreToolUse") return [{ kind: "call", ...call, outcome: "not-run" }];
    const tell = event === "PostToolUse" ? succeeded : event === "PostToolUseFailure" ? failed : undefined;
    const ms = numberIn(payload.duration_ms);
    return tell ? [{ kind: "result", ...call, outcome: "ok", ms, ...tell(call.type, payload) }] : [];
  },
};
