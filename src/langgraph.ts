// Captures a LangGraph agent's tool calls. It imports nothing of LangChain: a callback handler may be a plain object.
import { arrayOf, objectOf } from "./engine/base/json.js";
import { messageOf } from "./engine/base/user-error.js";
import { type CaptureOptions, Capturer, targetOf } from "./engine/capture/frameworks/capturer.js";
import { failureOf, mcpAnswer, textIn, unpacked } from "./engine/capture/hosts/payload.js";
import type { CallReport } from "./engine/model/conversation.js";
import { textsOf } from "./engine/model/mcp.js";

export interface LangGraphOptions extends CaptureOptions {
  /** The `MCPAdapter` or `MultiServerMCPClient` that the tools came from. With it, a call can be made again as it is. */
  mcp?: { readonly config: object };
}

type Metadata = Record<string, unknown>;
type Called = Omit<CallReport, "kind" | "outcome">;

export interface CaptureHandler {
  name: string;
  awaitHandlers: boolean;
  handleChainStart(
    chain: unknown,
    inputs: unknown,
    runId: string,
    parent?: string,
    tags?: unknown,
    metadata?: unknown,
  ): Promise<void>;
  handleChainEnd(outputs: unknown, runId: string): Promise<void>;
  handleChainError(error: unknown, runId: string): Promise<void>;
  handleToolStart(
    tool: unknown,
    input: string,
    runId: string,
    parent?: string,
    tags?: string[],
    metadata?: Metadata,
    name?: string,
  ): Promise<void>;
  handleToolEnd(output: unknown, runId: string): Promise<void>;
  handleToolError(error: unknown, runId: string): Promise<void>;
}

/** The adapter names a tool `SERVER_TOOL`, and gives it its annotations as metadata. */
function namesOf(name: string, metadata: Metadata, mcp: LangGraphOptions["mcp"]): Omit<Called, "input"> {
  if (!("annotations" in metadata)) return { type: "tool", tool: name };
  const config = objectOf(mcp?.config);
  const servers = objectOf(config.servers ?? config.mcpServers);
  const known = Object.keys(servers).sort((a, b) => b.length - a.length);
  const lead = textIn(config.additionalToolNamePrefix) ? `${config.additionalToolNamePrefix}__` : "";
  const bare = name.startsWith(lead) ? name.slice(lead.length) : name;
  const prefixed = config.prefixToolNameWithServerName !== false;
  const prefix = prefixed
    ? mcp
      ? known.find((one) => bare.startsWith(`${one}_`))
      : /^([^_]+)_./.exec(bare)?.[1]
    : undefined;
  const server = prefix ?? (known.length === 1 ? known[0] : undefined);
  return {
    type: "mcp",
    server,
    tool: prefix ? bare.slice(prefix.length + 1) : bare,
    target: targetOf(servers[server ?? ""]),
  };
}

/** `output` is a `ToolMessage`. A result with `isError` comes here too, with the status `error`. */
function answerOf({ type }: Called, output: unknown): Pick<CallReport, "outcome" | "result" | "output"> {
  const { content = output, status } = objectOf(output);
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : [content].flat();
  const answer = mcpAnswer({ content: blocks, isError: status === "error" || undefined });
  return type === "mcp" ? answer : { outcome: answer.outcome, output: answer.output };
}

function promptIn(inputs: unknown): string | undefined {
  const last = arrayOf([objectOf(inputs).messages ?? inputs].flat()).at(-1);
  const { content = last } = objectOf(last);
  return textIn(content) ?? textIn(textsOf({ content }).join("\n"));
}

/** A handler for `callbacks`. Each invocation is a turn, and each `thread_id` a conversation. */
export function capture({ mcp, ...options }: LangGraphOptions = {}): CaptureHandler {
  const capturer = new Capturer("langgraph", options);
  /** By run: the turns and the calls that are going on, each with its thread. */
  const turns = new Map<string, string | undefined>();
  const calls = new Map<string, { call: Called; thread?: string }>();
  const threadOf = (metadata: unknown): string | undefined => objectOf(metadata).thread_id?.toString();

  const endTurn = async (_: unknown, turn: string): Promise<void> => {
    const thread = turns.get(turn);
    if (turns.delete(turn)) await capturer.tell(() => ({ kind: "turn-end", turn }), thread);
  };
  const endCall = async (id: string, answer: (call: Called) => Pick<CallReport, "outcome">): Promise<void> => {
    const { call, thread } = calls.get(id) ?? {};
    if (call && calls.delete(id)) await capturer.tell(() => ({ kind: "result", ...call, ...answer(call) }), thread);
  };
  return {
    name: "shakedown",
    // Otherwise they run in the background, and a program may end first.
    awaitHandlers: true,
    async handleChainStart(_, inputs, turn, parent, __, metadata) {
      if (parent) return;
      turns.set(turn, threadOf(metadata));
      await capturer.tell(() => ({ kind: "turn", turn, prompt: promptIn(inputs) }), threadOf(metadata));
    },
    handleChainEnd: endTurn,
    handleChainError: endTurn,
    async handleToolStart(tool, input, id, _, __, metadata = {}, name = textIn(objectOf(tool).name) ?? "") {
      const thread = threadOf(metadata);
      await capturer.tell(() => {
        const call = { id, ...namesOf(name, metadata, mcp), input: unpacked(input) };
        calls.set(id, { call, thread });
        return { kind: "call", ...call, outcome: "unknown" };
      }, thread);
    },
    handleToolEnd: (output, id) => endCall(id, (call) => answerOf(call, output)),
    handleToolError: (error, id) =>
      endCall(id, () => ({ outcome: failureOf(messageOf(error)), output: messageOf(error) })),
  };
}
