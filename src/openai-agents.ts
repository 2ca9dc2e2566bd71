// Captures the tool calls of an agent of the OpenAI Agents SDK, of which it imports nothing. The SDK's spans show a
// result with `isError` as a success, so the calls of each MCP server are wrapped instead.
import { randomUUID } from "node:crypto";
import { arrayOf, objectOf } from "./engine/base/json.js";
import { messageOf } from "./engine/base/user-error.js";
import { type CaptureOptions, Capturer, targetOf } from "./engine/capture/frameworks/capturer.js";
import { failureOf, mcpAnswer, textIn, unpacked } from "./engine/capture/hosts/payload.js";
import { textsOf } from "./engine/model/mcp.js";

export type { CaptureOptions };

type Listen = (event: string, listener: (...given: unknown[]) => void) => unknown;
type CallTool = (tool: string, input: unknown, ...rest: unknown[]) => Promise<unknown>;

/** How the SDK tells the model that a function threw. */
const THREW = /^An error occurred while running the tool\./;
const CAPTURED = new WeakSet<object>();

function isNew(subject: object): boolean {
  const was = CAPTURED.has(subject);
  CAPTURED.add(subject);
  return !was;
}

function captureServer(given: unknown, capturer: Capturer): void {
  const server = objectOf(given);
  // The SDK's own `callTool` goes through the first. A server of the user's may have only the second.
  const method = ["callToolResult", "callTool"].find((name) => typeof server[name] === "function");
  if (!method || !isNew(server)) return;
  const send = (server[method] as CallTool).bind(server);
  const wrapped: CallTool = async (tool, input, ...rest) => {
    const call = {
      id: randomUUID(),
      type: "mcp",
      server: textIn(server.name),
      tool,
      isExact: true,
      input: input ?? {},
    } as const;
    await capturer.tell(() => ({
      kind: "call",
      ...call,
      target: targetOf(objectOf(server.underlying).params),
      outcome: "unknown",
    }));
    try {
      const result = await send(tool, input, ...rest);
      await capturer.tell(() => ({ kind: "result", ...call, ...mcpAnswer(result) }));
      return result;
    } catch (error) {
      const output = messageOf(error);
      await capturer.tell(() => ({ kind: "result", ...call, outcome: failureOf(output), output }));
      throw error;
    }
  };
  server[method] = wrapped;
}

function promptIn(input: unknown): string | undefined {
  const { content } = objectOf(arrayOf(input).findLast((item) => objectOf(item).role === "user"));
  return textIn(content) ?? textIn(textsOf({ content }).join("\n"));
}

function captureAgent(given: unknown, capturer: Capturer, isFirst: boolean): void {
  const agent = objectOf(given);
  if (typeof agent.on !== "function" || !isNew(agent)) return;
  const on = (agent.on as Listen).bind(agent);
  const captureServers = (): void => {
    for (const server of arrayOf(agent.mcpServers)) captureServer(server, capturer);
  };
  /** The tools of its servers are told of by those. */
  const tell = (tool: unknown, details: unknown, result?: unknown): void => {
    if (!arrayOf(agent.tools).includes(tool)) return;
    const input = unpacked(objectOf(objectOf(details).toolCall).arguments);
    const call = { type: "tool", tool: String(objectOf(tool).name), input } as const;
    const output = typeof result === "string" && THREW.test(result) ? result : undefined;
    const outcome = output ? failureOf(output) : "ok";
    void capturer.tell(() =>
      result === undefined
        ? { kind: "call", ...call, outcome: "unknown" }
        : { kind: "result", ...call, outcome, output },
    );
  };
  captureServers();
  on("agent_start", (_, __, input) => {
    captureServers();
    if (isFirst) void capturer.tell(() => ({ kind: "turn", prompt: promptIn(input) }));
  });
  on("agent_end", () => void capturer.tell(() => ({ kind: "turn-end" })));
  on("agent_handoff", (_, next) => captureAgent(next, capturer, false));
  on("agent_tool_start", (_, tool, details) => tell(tool, details));
  on("agent_tool_end", (_, tool, result, details) => tell(tool, details, result ?? ""));
}

/**
 * Captures an agent's tool calls, with those of the agents that it hands off to, and returns it. Each run is a turn of one
 * conversation. Given an MCP server, it captures the calls to that alone.
 */
export function capture<Subject extends object>(subject: Subject, options: CaptureOptions = {}): Subject {
  const capturer = new Capturer("openai-agents", options);
  if ("mcpServers" in subject) captureAgent(subject, capturer, true);
  else captureServer(subject, capturer);
  if (!CAPTURED.has(subject))
    throw new TypeError("capture takes an Agent, or an MCP server, of the OpenAI Agents SDK.");
  return subject;
}
