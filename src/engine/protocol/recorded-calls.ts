import { type JsonObject, objectOf, stringifyJson, stringOf } from "../base/json.js";
import { isResponse, META, type ToolInfo, textsOf } from "../model/mcp.js";
import type { Call, Frame, Outcome, Recording, Stamped } from "../model/recording.js";
import { cancelledBy, isFailure, isRequest, isSubscription, metaOf, OPENINGS, paramsOf, toolOf } from "./messages.js";
import { ToolPages } from "./tool-pages.js";

/** Shared by the many calls that have nothing around them. */
const NONE: readonly never[] = Object.freeze([]);

function withOneMore<T>(list: readonly T[], item: T): readonly T[] {
  if (list === NONE) return [item];
  (list as T[]).push(item);
  return list;
}

/**
 * Pairs requests with replies, in both directions, in the order of the requests. It keeps of each message only what
 * `frameOf` makes of it.
 */
export function pairCalls(events: Iterable<Stamped>, frameOf: (frame: Frame) => Frame = (frame) => frame): Call[] {
  const calls: Call[] = [];
  const open = { client: new Map<unknown, Call>(), server: new Map<unknown, Call>() };
  const byToken = new Map<unknown, Call>();
  const names = new Map<string, string>();
  const shared = (name: string): string => names.get(name) ?? (names.set(name, name) && name);
  let latest: Call | undefined;
  let n = 0;
  for (const event of events) {
    if (event.kind === "fired") {
      const { original: _, ...fired } = event;
      const call = open.client.get(event.id);
      if (call) call.faults = withOneMore(call.faults, fired);
    }
    if (event.kind !== "sent" && event.kind !== "received") continue;
    const message = objectOf(event.message);
    const frame = frameOf({ seq: event.seq, at: event.at, message });
    const [from, to] = event.kind === "sent" ? (["client", "server"] as const) : (["server", "client"] as const);
    if (isResponse(message)) {
      const call = open[to].get(message.id);
      const outcome: Outcome = message.error ? "error" : isFailure(message) ? "tool-error" : "ok";
      if (call) Object.assign(call, { reply: frame, outcome });
      open[to].delete(message.id);
      continue;
    }
    const cancelled = open[from].get(cancelledBy(message));
    if (cancelled) cancelled.cancel ??= frame;
    if (cancelled?.outcome === "unanswered") cancelled.outcome = "cancelled";
    if (from === "server") {
      const working = latest?.reply ? [...open.client.values()].findLast(isWorking) : undefined;
      const owner = byToken.get(paramsOf(message).progressToken) ?? working ?? latest;
      if (owner) owner.around = withOneMore(owner.around, frame);
    }
    if (!isRequest(message)) continue;
    const tool = from === "client" ? toolOf(message) : undefined;
    const call: Call = {
      from,
      method: shared(stringOf(message.method)),
      tool: tool && shared(tool),
      n: tool === undefined ? undefined : ++n,
      outcome: isSubscription(message) ? "listening" : "unanswered",
      request: frame,
      reply: undefined,
      around: NONE,
      faults: NONE,
    };
    calls.push(call);
    open[from].set(message.id, call);
    if (from === "server") continue;
    latest = call;
    if (metaOf(message).progressToken !== undefined) byToken.set(metaOf(message).progressToken, call);
  }
  return calls;
}

const isWorking = (call: Call): boolean => call.outcome === "unanswered" && call.faults.length === 0;

/** An older server's refusal of `server/discover` is how clients tell the era, and no failure. */
export function hasFailed({ outcome, method }: Call): boolean {
  return (outcome === "error" || outcome === "tool-error") && method !== "server/discover";
}

export function isUnanswered({ outcome }: Call): boolean {
  return outcome === "unanswered" || outcome === "cancelled";
}

/** Who first ended the connection, if anyone did. */
export function endedBy(recording: Recording): "client" | "server" | "signal" | undefined {
  const [end] = recording.events(["end"]);
  return end?.kind === "end" ? end.by : undefined;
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
    const result = call.method === "tools/list" ? resultOfCall(call) : {};
    if (!Array.isArray(result.tools)) continue;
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
  const opening = resultOfCall(calls.findLast((call) => OPENINGS.includes(call.method) && call.outcome === "ok"));
  const signatureOf = (call: Call | undefined): unknown => objectOf(resultOfCall(call)._meta)[META.server];
  const used = ["tools", "resources", "prompts"].filter((area) =>
    calls.some(({ method }) => method.startsWith(`${area}/`)),
  );
  return {
    serverInfo: objectOf(
      opening.serverInfo ?? signatureOf(calls.find(signatureOf)) ?? { name: "recorded", version: "0" },
    ),
    capabilities: objectOf(opening.capabilities ?? Object.fromEntries(used.map((area) => [area, {}]))),
    instructions: opening.instructions,
  };
}
