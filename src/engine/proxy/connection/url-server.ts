import { arrayOf, type JsonObject, objectOf } from "../../base/json.js";
import { until } from "../../base/wait.js";
import { isResponse, type RequestId, type ToolInfo } from "../../model/mcp.js";
import { SseLink } from "../../protocol/http/sse-link.js";
import { StreamableLink } from "../../protocol/http/streamable-link.js";
import type { Listener } from "../../protocol/link.js";
import { cancelledBy, errorFor, isModernRequest, isRequest, isSubscription } from "../../protocol/messages.js";
import { LAST_ANSWERS_MS } from "./child.js";
import type { Connect } from "./ends.js";
import type { LiveTarget } from "./live-target.js";

/** What a server of the older transport answers to a POST at its stream's URL. */
const OLDER_TRANSPORT = [400, 404, 405];

/** A connection to an HTTP server. What the transport turns down reaches the client as an error, never as silence. */
export function urlServer(target: LiveTarget, redact: (text: string) => string): Connect {
  const { endpoint, transport } = target;
  if (!endpoint) throw new TypeError("The target has no url.");
  return (client) => {
    const waiting = new Map<unknown, JsonObject>();
    const tools = new Map<unknown, ToolInfo>();
    let protocol: string | undefined;
    let unreachable: string | undefined;
    let mayFallBack = transport === undefined;
    let sending = Promise.resolve();

    const refuse = (id: unknown, code: number, message: string, data?: JsonObject): void => {
      const request = waiting.get(id);
      if (request && waiting.delete(id)) client.send(errorFor(request, code, redact(message), data));
    };
    const refuseAll = (reason: string): void => {
      for (const id of [...waiting.keys()]) refuse(id, -32603, reason);
    };
    const listener: Listener = {
      get protocol() {
        return protocol;
      },
      get tools() {
        return [...tools.values()];
      },
      record(event) {
        if (event.kind === "unreachable") unreachable = event.error;
        if (event.kind === "http") unreachable = undefined;
        return 0;
      },
      message(message) {
        const request = isResponse(message) ? waiting.get(message.id) : undefined;
        const result = objectOf(message.result);
        if (request?.method === "initialize" && typeof result.protocolVersion === "string")
          protocol = result.protocolVersion;
        if (request?.method === "tools/list")
          for (const tool of arrayOf(result.tools)) tools.set(objectOf(tool).name, objectOf(tool) as ToolInfo);
        if (request) waiting.delete(message.id);
        client.send(message);
      },
      awaits: (id) => waiting.has(id),
      // The client keeps its own time, and tries again a server that is away.
      timeoutMs: 0,
      deferred() {},
      refused() {},
      isProbe: () => false,
      failed(id, error) {
        const request = waiting.get(id);
        const isOlder =
          OLDER_TRANSPORT.includes(Number(error?.status)) && (error?.status !== 400 || error.code === undefined);
        // The first link goes on to report its empty stream; the older transport never fails a request that way unless it is down.
        if (link instanceof SseLink && !error && !unreachable && request?.method === "initialize") return;
        if (request?.method === "initialize" && mayFallBack && isOlder) {
          mayFallBack = false;
          link = new SseLink(endpoint, listener);
          void link.send(request);
          return;
        }
        const cause = unreachable ? `cannot be reached (${unreachable})` : "closed the stream without an answer";
        const message = String(error?.message ?? `The server ${cause}.`);
        refuse(
          id,
          typeof error?.code === "number" ? error.code : -32603,
          message,
          error?.data as JsonObject | undefined,
        );
        // The session is gone, and a client on stdio can only get a new one by starting us again.
        if (error?.status === 404 && link instanceof StreamableLink && link.sessionId) client.hangUp();
      },
      closed() {
        refuseAll("The server closed the connection.");
        client.hangUp();
      },
      abort: (reason) =>
        refuseAll(
          reason.replace(
            /, so nothing was tested\..*/,
            ". Give a credential with --header 'Authorization: Bearer ${TOKEN}'.",
          ),
        ),
    };
    let link: StreamableLink | SseLink = new (transport === "sse" ? SseLink : StreamableLink)(endpoint, listener);

    return {
      send(message) {
        const cancelled = waiting.get(cancelledBy(message));
        if (cancelled) waiting.delete(cancelled.id);
        if (isRequest(message)) waiting.set(message.id, message);
        sending = sending.then(() =>
          cancelled && isModernRequest(cancelled) && link instanceof StreamableLink
            ? link.cut(cancelled.id as RequestId)
            : link.send(message),
        );
      },
      async finish() {
        await until(() => [...waiting.values()].every(isSubscription), LAST_ANSWERS_MS);
      },
      destroy: () => link.close(),
    };
  };
}
