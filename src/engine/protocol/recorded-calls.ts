import { type JsonObject, objectOf, stringifyJson } from "../base/json.js";
import { isResponse, META, type ToolInfo, textsOf } from "../model/mcp.js";
import type { Call, Stamped } from "../model/recording.js";
import { cancelledBy, isFailure, isRequest, isSubscription, metaOf, OPENINGS, paramsOf, toolOf } from "./messages.js";
import { ToolPages } from "./tool-pages.js";

export type Outcome = "ok" | "error" | "tool-error" | "cancelled" | "unanswered" | "listening";

/** Pairs requests with replies, in both directions, in the order of the requests. */
export function pairCalls(events: readonly Stamped[]): Call[] {
  const calls: Call[] = [];
  const open = { client: new Map<unknown, Call>(), server: new Map<unknown, Call>() };
  const byToken = new Map<unknown, Call>();
  let latest: Call | undefined;
  let n = 0;
  for (const event of events) {
    if (event.kind === "fired") open.client.get(event.id)?.faults.push(event);
    if (event.kind !== "sent" && event.kind !== "received") continue;
    const message = objectOf(event.message);
    const frame = { seq: event.seq, at: event.at, message };
    const [from, to] = event.kind === "sent" ? (["client", "server"] as const) : (["server", "client"] as const);
    if (isResponse(message)) {
      const call = open[to].get(message.id);
      if (call) call.reply = frame;
      open[to].delete(message.id);
      continue;
    }
    const cancelled = open[from].get(cancelledBy(message));
    if (cancelled) cancelled.cancel ??= frame;
    if (from === "server") {
      const working = latest?.reply ? [...open.client.values()].findLast(isWorking) : undefined;
      (byToken.get(paramsOf(message).progressToken) ?? working ?? latest)?.around.push(frame);
    }
    if (!isRequest(message)) continue;
    const tool = from === "client" ? toolOf(message) : undefined;
    const method = String(message.method);
    const call: Call = {
      from,
      method,
      tool,
      n: tool === undefined ? undefined : ++n,
      request: frame,
      around: [],
      faults: [],
    };
    calls.push(call);
    open[from].set(message.id, call);
    if (from === "server") continue;
    latest = call;
    if (metaOf(message).progressToken !== undefined) byToken.set(metaOf(message).progressToken, call);
  }
  return calls;
}

const isWorking = (call: Call): boolean => isUnanswered(call) && !call.cancel && call.faults.length === 0;

export function outcomeOf({ request, reply, cancel }: Call): Outcome {
  if (!reply && isSubscription(request.message)) return "listening";
  if (!reply) return cancel ? "cancelled" : "unanswered";
  return reply.message.error ? "error" : isFailure(reply.message) ? "tool-error" : "ok";
}

/** An older server's refusal of `server/discover` is how clients tell the era, and no failure. */
export function hasFailed(call: Call): boolean {
  return call.reply !== undefined && isFailure(call.reply.message) && call.method !== "server/discover";
}

export function isUnanswered({ request, reply }: Call): boolean {
  return !reply && !isSubscription(request.message);
}

export function latencyOf({ request, reply }: Call): number | undefined {
  return reply && Math.round((reply.at - request.at) * 1000) / 1000;
}

export function resultOfCall(call: Call | undefined): JsonObject {
  return objectOf(call?.reply?.message.result);
}

/** What the reply says, as text. */
export function answerText({ reply }: Call): string {
  if (!reply) return "";
  const { error, result } = reply.message;
  if (error) return `${objectOf(error).code}: ${objectOf(error).message}`;
  return textsOf(result).join("\n") || (stringifyJson(result) ?? "");
}

/** The tools as the client last saw them listed; `undefined` if it never did. */
export function toolsSeen(calls: readonly Call[]): ToolInfo[] | undefined {
  let pages: ToolPages | undefined;
  for (const call of calls) {
    const result = resultOfCall(call);
    if (call.method !== "tools/list" || !Array.isArray(result.tools)) continue;
    if (!pages || paramsOf(call.request.message).cursor === undefined) pages = new ToolPages();
    pages.add(result);
  }
  return pages?.tools;
}

/** What the server said of itself, in either era. A modern client need not ask, so this may be pieced together. */
export function introduction(calls: readonly Call[]): {
  serverInfo: JsonObject;
  capabilities: JsonObject;
  instructions?: unknown;
} {
  const opening = resultOfCall(calls.findLast((call) => OPENINGS.includes(call.method) && outcomeOf(call) === "ok"));
  const signed = calls.map((call) => objectOf(resultOfCall(call)._meta)[META.server]).find(Boolean);
  const used = ["tools", "resources", "prompts"].filter((area) =>
    calls.some(({ method }) => method.startsWith(`${area}/`)),
  );
  return {
    serverInfo: objectOf(opening.serverInfo ?? signed ?? { name: "recorded", version: "0" }),
    capabilities: objectOf(opening.capabilities ?? Object.fromEntries(used.map((area) => [area, {}]))),
    instructions: opening.instructions,
  };
}
