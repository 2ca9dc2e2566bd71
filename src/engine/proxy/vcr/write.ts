import { isNumeric, isObject, type JsonObject, objectOf, stringifyJson, stringOf } from "../../base/json.js";
import { LATEST_LEGACY, META } from "../../model/mcp.js";
import type { Call, Frame, Recording } from "../../model/recording.js";
import { isRequest, metaOf, paramsOf } from "../../protocol/messages.js";
import { introduction, latencyOf } from "../../protocol/recorded-calls.js";
import { type Step, TIMELINE_VERSION, VCR_VERSION } from "./format.js";

function* mapped<T, U>(items: Iterable<T>, change: (item: T, index: number) => U): Generator<U> {
  let index = 0;
  for (const item of items) yield change(item, index++);
}

/**
 * A recording as a .vcr document that both of the format's own readers take. Its long lists are generators, to be
 * written in their order with `jsonInPieces`.
 */
export function vcrOf(recording: Recording): JsonObject {
  const { header, calls } = recording;
  const listed = listedIn(recording);
  const isListed = new Set(listed.map(({ request }) => request.seq));
  const began = Date.parse(header.time ?? "") || 0;
  const refs = new Map<number, Pick<Step, "ref" | "boxed">>();
  // In a conversation, one event may tell of a request and of its reply.
  const keyOf = (seq: number, message: JsonObject): number => ("method" in message ? seq : -seq);
  const place = ({ seq, message }: Frame, ref: string): JsonObject => {
    const error = objectOf(message.error);
    const boxed = "data" in error && !isObject(error.data);
    refs.set(keyOf(seq, message), { ref, boxed: boxed || undefined });
    return boxed
      ? { ...message, error: { ...error, data: error.data === null ? {} : { value: error.data } } }
      : message;
  };
  const opening = calls.find((call) => call.method === "initialize" && call.outcome === "ok");
  const interactions = mapped(interactionsOf(recording, listed, opening), (call, sequence) => ({
    sequence,
    timestamp: new Date(began + Math.round(call.request.at)).toISOString(),
    direction: call.from === "client" ? "client_to_server" : "server_to_client",
    request: place(call.request, `${sequence}.request`),
    response: call.reply && isSound(call.reply.message) ? place(call.reply, `${sequence}.response`) : undefined,
    notifications: call.around
      .filter(
        ({ seq, message }) =>
          !isRequest(message) && message.method && typeof message.method === "string" && !isListed.has(seq),
      )
      .map((frame, number) => place(frame, `${sequence}.notifications.${number}`)),
    latency_ms: Math.max(0, latencyOf(call) ?? 0),
  }));
  const { serverInfo, capabilities, instructions } = introduction(calls);
  const clientInfo =
    paramsOf(opening?.request.message ?? {}).clientInfo ?? metaOf(calls[0]?.request.message ?? {})[META.client] ?? {};
  // The format demands a handshake, which the modern era does not have.
  const handshake = opening?.reply
    ? [place(opening.request, "initialize.request"), place(opening.reply, "initialize.response")]
    : [
        {
          jsonrpc: "2.0",
          id: 0,
          method: "initialize",
          params: { protocolVersion: LATEST_LEGACY, capabilities: {}, clientInfo },
        },
        { jsonrpc: "2.0", id: 0, result: { protocolVersion: LATEST_LEGACY, capabilities, serverInfo, instructions } },
      ];
  const imported = header.vcr?.metadata;
  const tags = Object.entries({
    ...(imported ? objectOf(imported.tags) : { name: recording.name }),
    ...header.tags,
  }).filter(([, value]) => value !== null);
  const steps = mapped(recording.events(), ({ seq, at, ...event }) => ({
    at,
    ...(("message" in event && refs.get(keyOf(seq, event.message))) || { event }),
  }));
  return {
    format_version: VCR_VERSION,
    metadata: {
      version: VCR_VERSION,
      transport: header.target?.url ? "sse" : "stdio",
      client_info: clientInfo,
      server_info: serverInfo,
      server_command: header.target?.command,
      server_args: imported ? [] : (header.target?.args ?? []),
      ...imported,
      recorded_at: new Date(began).toISOString(),
      tags: Object.fromEntries(
        tags.map(([key, value]) => [key, typeof value === "string" ? value : stringifyJson(value)]),
      ),
    },
    session: {
      initialize_request: handshake[0],
      initialize_response: handshake[1],
      capabilities: header.vcr?.capabilities ?? capabilities,
      interactions,
    },
    // What came from a plain file has nothing more to say.
    shakedown: imported ? undefined : { version: TIMELINE_VERSION, steps },
  };
}

/** A reply that the format cannot hold travels in the timeline instead. */
function isSound({ result, error }: JsonObject): boolean {
  const { code, message } = objectOf(error);
  return error === undefined ? isObject(result) : typeof code === "number" && typeof message === "string";
}

/** The notifications that an imported file had as interactions of their own. */
function listedIn(recording: Recording): Call[] {
  const listed: Call[] = [];
  for (const event of recording.events(["sent", "received"])) {
    if (!("message" in event && event.listed)) continue;
    const [from, method] = [event.kind === "sent" ? "client" : "server", stringOf(event.message.method)] as const;
    listed.push({ from, method, outcome: "unanswered", request: event, around: [], faults: [] });
  }
  return listed;
}

function interactionsOf({ exchanges }: Recording, listed: readonly Call[], opening: Call | undefined): Call[] {
  const fits = (call: Call): boolean =>
    call !== opening &&
    call.method !== "" &&
    (typeof call.request.message.id === "string" || isNumeric(call.request.message.id));
  return [...exchanges.filter(fits), ...listed].sort((a, b) => a.request.seq - b.request.seq);
}
