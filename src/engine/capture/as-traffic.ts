import { type JsonObject, objectOf } from "../base/json.js";
import type { AgentCall, CallReport, Conversation } from "../model/conversation.js";
import type { Call, Frame, Recording, Stamped } from "../model/recording.js";
import { RECORDING_VERSION } from "../model/recording.js";
import { textResult } from "./hosts/payload.js";

function resultOf({ result, outcome, output = "" }: CallReport): JsonObject {
  return result ?? (outcome === "ok" ? { content: [] } : { ...textResult(output), isError: true });
}

function exchangeOf(call: AgentCall, n: number): Call {
  const { seq, at, tool, outcome } = call;
  const envelope = { jsonrpc: "2.0", id: call.n };
  const request: Frame = {
    seq,
    at,
    get message(): JsonObject {
      return { ...envelope, method: "tools/call", params: { name: tool, arguments: objectOf(call.report().input) } };
    },
  };
  const reply: Frame = {
    seq: call.events.at(-1) ?? seq,
    at: at + (call.ms ?? 0),
    get message(): JsonObject {
      return { ...envelope, result: resultOf(call.report()) };
    },
  };
  const wasAnswered = outcome === "ok" || outcome === "error" || (outcome === "lost" && Boolean(call.report().result));
  const ending = wasAnswered
    ? ({ outcome: outcome === "ok" ? "ok" : "tool-error", reply } as const)
    : ({ outcome: "unanswered" } as const);
  return { from: "client", method: "tools/call", tool, n, request, around: [], faults: [], ...ending };
}

/**
 * A conversation's MCP calls as a recording, to plan from, replay or compare. A host does not say whether a failure was
 * a JSON-RPC error, so each is a result with `isError`.
 */
export function trafficOf(conversation: Conversation, isWanted: (call: AgentCall) => boolean = () => true): Recording {
  const { id, agent, altered, startedAt } = conversation;
  const made = conversation.calls.filter((call) => call.type === "mcp" && call.outcome !== "not-run" && isWanted(call));
  const calls = made.map((call, index) => exchangeOf(call, index + 1));
  const header = { kind: "start", version: RECORDING_VERSION, time: new Date(startedAt).toISOString() } as const;
  function* all(): Generator<Stamped> {
    yield { ...header, seq: 1, at: 0 };
    for (const { request, reply } of calls) {
      yield { kind: "sent", seq: request.seq, at: request.at, message: request.message };
      if (reply) yield { kind: "received", seq: reply.seq, at: reply.at, message: reply.message };
    }
  }
  return {
    ...{ id, name: agent, status: "finished", header, altered, exchanges: calls, calls },
    ms: calls.at(-1)?.request.at ?? 0,
    *events(kinds, after = 0) {
      for (const event of all()) if (event.seq > after && (kinds?.includes(event.kind) ?? true)) yield event;
    },
  };
}
