import type { JsonObject } from "../../base/json.js";
import { isResponse } from "../../model/mcp.js";
import { cancelledBy, isRequest, isSubscription, metaOf, paramsOf } from "../../protocol/messages.js";
import type { Connect } from "./ends.js";

const SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId";

/**
 * For a live server behind an HTTP front. Says which request each of its messages is about, since each has a stream of
 * its own. Clients that have no session share the server, so a request whose id is in use gets another on the way.
 */
export function routed(connect: Connect): Connect {
  return (client) => {
    /** By the id that the server knows. */
    const open = new Map<unknown, JsonObject>();
    let renamed = 0;
    let answered: { id: unknown; request: JsonObject } | undefined;
    const ownerOf = (message: JsonObject): JsonObject | undefined => {
      const requests = [...open.values()];
      const { progressToken } = paramsOf(message);
      if (progressToken !== undefined) return requests.findLast((one) => metaOf(one).progressToken === progressToken);
      return open.get(metaOf(message)[SUBSCRIPTION]) ?? requests.findLast((one) => !isSubscription(one));
    };
    const requestOf = (id: unknown): JsonObject | undefined => {
      // A fault may send the reply twice.
      const request = open.get(id) ?? (answered && answered.id === id ? answered.request : undefined);
      if (request) answered = { id, request };
      open.delete(id);
      return request;
    };
    const server = connect({
      ...client,
      send(message, about) {
        if (!isResponse(message)) return client.send(message, ownerOf(message));
        const request = requestOf(about?.id ?? message.id);
        const isRenamed = request && request.id !== message.id && (about?.id ?? message.id) === message.id;
        client.send(isRenamed ? { ...message, id: request.id } : message, request);
      },
      // What a server prints beside its messages belongs to no response.
      sendLine: (line, about) => about && client.sendLine(line, requestOf(about.id)),
    });
    return {
      ...server,
      send(message, about) {
        if (isRequest(message)) {
          const id = open.has(message.id) ? `shakedown-renamed-${++renamed}` : message.id;
          open.set(id, message);
          return server.send(id === message.id ? message : { ...message, id });
        }
        const cancelled = cancelledBy(message);
        if (cancelled === undefined) return server.send(message);
        const [requestId = cancelled] =
          [...open].find(([, request]) => (about ? request === about : request.id === cancelled)) ?? [];
        open.delete(requestId);
        server.send(requestId === cancelled ? message : { ...message, params: { ...paramsOf(message), requestId } });
      },
    };
  };
}
