import { type JsonObject, objectOf } from "../../base/json.js";
import type { CallReport, FileDiff, Report } from "../../model/conversation.js";
import { completedCalls } from "./codex-transcript.js";
import { groupedEntries, HOOK_SECONDS, type HookHost } from "./host.js";
import { mcpAnswer, mcpNameOf, textIn } from "./payload.js";

/** A failed call fires no hook, so the one before it is all that is sure to tell of it. */
const MATCHERS = { UserPromptSubmit: undefined, PreToolUse: "*", PostToolUse: "*", Stop: undefined };

/** How much of the transcript's end is read for the latest call, and for a whole turn. */
const LATEST_BYTES = 256 * 1024;
const TURN_BYTES = 32 * 1024 * 1024;

function diffsOf(patch: string): FileDiff[] {
  return patch
    .split(/^\*\*\* (?:Add|Update|Delete) File: /m)
    .slice(1)
    .map((part) => {
      const [file = "", ...lines] = part.split("\n");
      return { file: file.trim(), diff: lines.filter((line) => /^[-+ @]/.test(line)).join("\n") };
    });
}

const patchOf = ({ tool_input: input }: JsonObject): string => textIn(input) ?? textIn(objectOf(input).command) ?? "";

function callOf(payload: JsonObject): Omit<CallReport, "kind" | "outcome"> {
  const tool = textIn(payload.tool_name) ?? "";
  const input = objectOf(payload.tool_input);
  const known = { id: textIn(payload.tool_use_id), turn: textIn(payload.turn_id), tool };
  const mcp = mcpNameOf(tool);
  if (mcp) return { ...known, type: "mcp", ...mcp, input };
  if (tool === "Bash") return { ...known, type: "command", input: input.command, cwd: textIn(payload.cwd) };
  if (tool !== "apply_patch") return { ...known, type: "tool", input };
  return { ...known, type: "edit", input: diffsOf(patchOf(payload))[0]?.file };
}

function answerOf(type: CallReport["type"], payload: JsonObject): Partial<CallReport> {
  if (type === "mcp") return mcpAnswer(payload.tool_response);
  if (type === "edit") return { diffs: diffsOf(patchOf(payload)) };
  // The payload has no exit code. The transcript does.
  return type === "command" ? { outcome: "unknown", output: textIn(payload.tool_response) } : {};
}

export const codex: HookHost = {
  name: "codex",
  title: "Codex",
  file: ".codex/hooks.json",
  entries: (command) => groupedEntries(MATCHERS, command, HOOK_SECONDS),
  advice: "Codex runs a hook only once you trust it: start Codex in this project, and review them with /hooks.",
  read(payload): Report[] {
    const event = payload.hook_event_name;
    const turn = textIn(payload.turn_id);
    const completed = (bytes: number): CallReport[] => completedCalls(textIn(payload.transcript_path), bytes);
    const asAmendment = (report: CallReport): CallReport => ({ ...report, amends: true });
    if (event === "Stop")
      return [...completed(TURN_BYTES).filter((one) => one.turn === turn), { kind: "turn-end", turn }];
    if (event === "UserPromptSubmit") {
      // A turn that was interrupted has had no Stop.
      const earlier = completed(LATEST_BYTES).map(asAmendment);
      return [...earlier, { kind: "turn", turn, prompt: textIn(payload.prompt) }];
    }
    const call = callOf(payload);
    if (event === "PreToolUse")
      return [...completed(LATEST_BYTES).slice(-1).map(asAmendment), { kind: "call", ...call, outcome: "unknown" }];
    if (event !== "PostToolUse") return [];
    const own = call.type === "command" ? completed(LATEST_BYTES).findLast(({ id }) => id === call.id) : undefined;
    const ending = own && { outcome: own.outcome, exitCode: own.exitCode, ms: own.ms };
    return [{ kind: "result", ...call, outcome: "ok", ...answerOf(call.type, payload), ...ending }];
  },
};
