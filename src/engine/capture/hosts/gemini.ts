import { arrayOf, type JsonObject, objectOf, parseJson } from "../../base/json.js";
import type { CallReport } from "../../model/conversation.js";
import { groupedEntries, HOOK_SECONDS, type HookHost } from "./host.js";
import { diffOfReplacements, failureOf, mcpAnswer, textIn } from "./payload.js";

/** Its payloads have no duration, so the hook before a call gives the start. */
const MATCHERS = { BeforeAgent: undefined, BeforeTool: "*", AfterTool: "*", AfterAgent: undefined };
const EDITORS = ["write_file", "replace"];

function callOf(payload: JsonObject): Omit<CallReport, "kind" | "outcome"> {
  const tool = textIn(payload.tool_name) ?? "";
  const input = objectOf(payload.tool_input);
  const mcp = objectOf(payload.mcp_context);
  const server = textIn(mcp.server_name);
  if (server) {
    const [command, url] = [textIn(mcp.command), textIn(mcp.url)];
    const args = arrayOf(mcp.args).flatMap((word) => (typeof word === "string" ? word : []));
    const target = command ? { command, args, cwd: textIn(mcp.cwd) } : url ? { url } : undefined;
    return { type: "mcp", server, tool: textIn(mcp.tool_name) ?? tool, isExact: true, target, input };
  }
  if (tool === "run_shell_command")
    return { type: "command", tool, input: input.command, cwd: textIn(input.dir_path) ?? textIn(payload.cwd) };
  return EDITORS.includes(tool) ? { type: "edit", tool, input: input.file_path } : { type: "tool", tool, input };
}

/** What the model was given, without the host's wrapping. */
function textsFor({ llmContent }: JsonObject): string[] {
  return [llmContent]
    .flat()
    .flatMap((part) => textIn(part) ?? textIn(objectOf(part).text) ?? [])
    .map((text) => text.replace(/^<untrusted_context>\n/, "").replace(/\n<\/untrusted_context>$/, ""));
}

/** The host's message repeats the call, and ends with the server's answer as JSON. */
function mcpFailure(message: string): Partial<CallReport> {
  const lead = " with response: ";
  const parts = arrayOf(parseJson(message.slice(message.indexOf(`${lead}[{"functionResponse"`) + lead.length)));
  const answer = objectOf(objectOf(objectOf(parts[0]).functionResponse).response);
  if (answer.isError === true) return mcpAnswer(answer);
  const output = textIn(objectOf(answer.error).message) ?? message;
  return { outcome: failureOf(output), output };
}

function commandAnswer(response: JsonObject): Partial<CallReport> {
  const text = textsFor(response).join("\n");
  if (/^Command was (automatically )?cancelled/.test(text)) return { outcome: "lost", output: text };
  if (/^Command (moved to|is running in) background/.test(text)) return { outcome: "unknown", output: text };
  // These lines follow the output, which may hold lines like them.
  const trailer = /(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*){1,5}$/.exec(text)?.[0] ?? "";
  const code = /\nExit Code: (\d+)/.exec(trailer)?.[1];
  const output = text.slice(0, text.length - trailer.length).replace(/^Output: /, "");
  const hasFailed = Number(code ?? 0) !== 0 || /\n(Signal|Error): (?!\(none\))/.test(trailer);
  return { outcome: hasFailed ? "error" : "ok", exitCode: code === undefined ? undefined : Number(code), output };
}

function answerOf(type: CallReport["type"], payload: JsonObject): Partial<CallReport> {
  const [input, response] = [objectOf(payload.tool_input), objectOf(payload.tool_response)];
  const error = response.error ? (textIn(objectOf(response.error).message) ?? textIn(response.error) ?? "") : undefined;
  if (error !== undefined) return type === "mcp" ? mcpFailure(error) : { outcome: failureOf(error), output: error };
  if (type === "mcp") return mcpAnswer(textsFor(response).map((text) => ({ type: "text", text })));
  if (type === "command") return commandAnswer(response);
  if (type !== "edit") return {};
  const shown = textIn(objectOf(response.returnDisplay).fileDiff);
  const diff = shown?.includes("\n@@")
    ? shown.slice(shown.indexOf("\n@@") + 1).trimEnd()
    : diffOfReplacements([{ new_string: input.content, ...input }]);
  return { diffs: [{ file: textIn(input.file_path) ?? "", diff }] };
}

export const gemini: HookHost = {
  name: "gemini",
  title: "Gemini CLI",
  file: ".gemini/settings.json",
  entries: (command) => groupedEntries(MATCHERS, command, HOOK_SECONDS * 1000),
  advice: "Start a new session of Gemini CLI. It runs a project's hooks only in a folder that you trust.",
  read(payload) {
    const event = payload.hook_event_name;
    if (event === "BeforeAgent") return [{ kind: "turn", prompt: textIn(payload.prompt) }];
    if (event === "AfterAgent") return [{ kind: "turn-end" }];
    const call = callOf(payload);
    if (event === "BeforeTool") return [{ kind: "call", ...call, outcome: "not-run" }];
    return event === "AfterTool" ? [{ kind: "result", ...call, outcome: "ok", ...answerOf(call.type, payload) }] : [];
  },
};
