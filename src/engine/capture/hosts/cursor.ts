// From Cursor's documentation alone: no payload of its own has been seen.
import { arrayOf, type JsonObject, objectOf } from "../../base/json.js";
import type { CallReport } from "../../model/conversation.js";
import { HOOK_SECONDS, type HookHost } from "./host.js";
import { diffOfReplacements, failureOf, mcpAnswer, numberIn, textIn, unpacked } from "./payload.js";

/** None of these can block an action. A hook that runs before one can, by its output. */
const EVENTS = ["sessionStart", "postToolUse", "postToolUseFailure", "afterMCPExecution", "afterFileEdit", "stop"];
const EDITORS = ["Write", "Edit", "StrReplace", "Delete"];

function callOf(payload: JsonObject): Omit<CallReport, "kind" | "outcome"> {
  const event = payload.hook_event_name;
  const name = textIn(payload.tool_name) ?? "";
  const input = objectOf(unpacked(payload.tool_input));
  const known = { id: textIn(payload.tool_use_id), turn: textIn(payload.generation_id), via: textIn(event) };
  if (event === "afterFileEdit") return { ...known, type: "edit", tool: "Write", input: payload.file_path };
  const [, inName, tool] = /^MCP:(?:([^:]+):)?(.+)$/s.exec(name) ?? [];
  const server = textIn(payload.mcp_server_name) ?? inName;
  if (tool || server || event === "afterMCPExecution")
    return { ...known, type: "mcp", server, tool: tool ?? name, input };
  if (name === "Shell") {
    const cwd = textIn(input.working_directory) ?? textIn(input.cwd) ?? textIn(payload.cwd);
    return { ...known, type: "command", tool: name, input: input.command, cwd };
  }
  return EDITORS.includes(name)
    ? { ...known, type: "edit", tool: name === "Delete" ? name : "Write", input: input.file_path ?? input.path }
    : { ...known, type: "tool", tool: name, input };
}

function answerOf({ type, input }: Pick<CallReport, "type" | "input">, payload: JsonObject): Partial<CallReport> {
  if (payload.hook_event_name === "postToolUseFailure") {
    const output = textIn(payload.error_message) ?? textIn(payload.error);
    if (payload.failure_type === "permission_denied") return { outcome: "not-run", output };
    const isLost = payload.failure_type === "timeout" || payload.is_interrupt === true;
    return { outcome: isLost ? "lost" : type === "command" ? "error" : failureOf(output), output };
  }
  const given = unpacked(payload.result_json ?? payload.tool_output);
  if (type === "mcp") return mcpAnswer(given);
  const edits = arrayOf(payload.edits);
  if (type === "edit")
    return { diffs: [{ file: textIn(input) ?? "", diff: edits.length > 0 ? diffOfReplacements(edits) : undefined }] };
  if (type !== "command") return {};
  const { exitCode: code, output, stdout, stderr } = objectOf(given);
  const exitCode = numberIn(code);
  const said = [given, output, stdout, stderr].flatMap((one) => textIn(one) ?? []).join("\n");
  return { outcome: exitCode ? "error" : "ok", exitCode, output: said };
}

export const cursor: HookHost = {
  name: "cursor",
  title: "Cursor",
  file: ".cursor/hooks.json",
  empty: { version: 1 },
  entries: (command, { prompts }) =>
    Object.fromEntries(
      [...EVENTS, ...(prompts ? ["beforeSubmitPrompt"] : [])].map((event) => [
        event,
        { command, timeout: HOOK_SECONDS },
      ]),
    ),
  advice:
    "Cursor runs a project's hooks only in a workspace that you trust. This follows its documentation, and has not been tried in Cursor.",
  read(payload) {
    const event = textIn(payload.hook_event_name) ?? "";
    const turn = textIn(payload.generation_id);
    if (event === "sessionStart") return [{ kind: "idle" }];
    if (event === "beforeSubmitPrompt") return [{ kind: "turn", turn, prompt: textIn(payload.prompt) }];
    if (event === "stop") return [{ kind: "turn-end", turn }];
    if (!EVENTS.includes(event)) return [];
    const call = callOf(payload);
    return [{ kind: "result", ...call, outcome: "ok", ms: numberIn(payload.duration), ...answerOf(call, payload) }];
  },
};
