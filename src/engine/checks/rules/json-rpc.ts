import { isInteger, isObject, objectOf } from "../../base/json.js";
import { eventsOf } from "../../model/history.js";
import { isResponse } from "../../model/mcp.js";
import { UNKNOWN_METHOD } from "../../protocol/messages.js";
import { type Frames, messageWhere, shown } from "./frames.js";
import { type Rule, revisionOf } from "./rule.js";

const hasId = (id: unknown): boolean => typeof id === "string" || isInteger(id);

/** The only revision that has batches. */
const BATCHING = "2025-03-26";

const MEMBERS = { response: ["jsonrpc", "id", "result", "error"], request: ["jsonrpc", "id", "method", "params"] };

/** What every revision takes from JSON-RPC 2.0. */
export const JSON_RPC_RULES: readonly Rule<Frames>[] = [
  {
    id: "version",
    level: "error",
    says: 'Every message has "jsonrpc": "2.0".',
    page: "basic",
    broken: (frames) => messageWhere(frames, (message) => message.jsonrpc !== "2.0"),
  },
  {
    id: "response-shape",
    level: "error",
    says: "A response has either a result object, or an error with an integer code and a message.",
    page: "basic",
    broken: (frames) =>
      messageWhere(frames, (message) => {
        if (!isResponse(message) || !hasId(message.id)) return false;
        const { code, message: text } = objectOf(message.error);
        if ("error" in message) return "result" in message || !isInteger(code) || typeof text !== "string";
        return !isObject(message.result);
      }),
  },
  {
    id: "envelope",
    level: "error",
    says: "A message has only the members that JSON-RPC gives it, and its method is a string.",
    practice: "the official clients drop any other message.",
    broken: (frames) =>
      messageWhere(frames, (message) => {
        const members = isResponse(message) ? MEMBERS.response : MEMBERS.request;
        if (isResponse(message) && !hasId(message.id)) return false;
        return (
          Object.keys(message).some((key) => !members.includes(key) && !key.includes("[redacted:")) ||
          (!isResponse(message) && typeof message.method !== "string")
        );
      }),
  },
  {
    id: "batch",
    level: "error",
    says: "A message is sent by itself, and not in an array.",
    milder: `in ${BATCHING}, and nothing for a JSON body there`,
    page: "basic/transports",
    broken({ received, history }) {
      const found = shown(
        received.find(({ batched }) => batched),
        "It sent an array that holds",
      );
      if (!found || revisionOf(history) !== BATCHING) return found;
      const inBodies = eventsOf(history, "http").some(
        ({ purpose, status, contentType }) =>
          purpose === "request" && status === 200 && contentType === "application/json",
      );
      const basis = `Practice: ${BATCHING} allows batches, but the official clients read one only as a JSON body.`;
      return inBodies ? undefined : { ...found, level: "warning", basis };
    },
  },
  {
    id: "wrong-id",
    level: "error",
    says: "A response has the id of its request.",
    page: "basic",
    broken({ received, exchanges }) {
      const replies = new Set(exchanges.flatMap(({ responses }) => responses));
      // An id with a broken character is garbled text, and is reported as that.
      const stray = received.find(
        (one) =>
          isResponse(one.message) &&
          hasId(one.message.id) &&
          !replies.has(one) &&
          !String(one.message.id).includes("\uFFFD"),
      );
      return shown(stray, "No request has the id of");
    },
  },
  {
    id: "second-reply",
    level: "error",
    says: "A request gets one response.",
    page: "basic, through JSON-RPC",
    broken({ exchanges }) {
      const twice = exchanges.find(({ responses }) => responses.length > 1);
      return (
        twice && shown(twice.responses[1], "A second response came:", [twice.request.seq, twice.responses[0]?.seq ?? 0])
      );
    },
  },
  {
    id: "reply-to-notification",
    level: "error",
    says: "A notification gets no response.",
    page: "basic",
    broken({ received, history, exchanges }) {
      const notified = eventsOf(history, "sent").filter(({ message }) => !("id" in message));
      // A request that it could not read is rightly answered with no id.
      const unread = (seq: number): boolean =>
        exchanges.some(({ request, responses }) => request.seq < seq && responses.length === 0);
      const reply = received.find(
        ({ message, seq }) =>
          isResponse(message) && !hasId(message.id) && notified.some((one) => one.seq < seq) && !unread(seq),
      );
      return shown(
        reply,
        "It sent a response with no id:",
        notified
          .filter(({ seq }) => seq < (reply?.seq ?? 0))
          .slice(-1)
          .map(({ seq }) => seq),
      );
    },
  },
  {
    id: "request-id",
    level: "error",
    says: "A request has a string or integer id that is not used twice, and a notification has none.",
    page: "basic",
    broken({ received }) {
      const used = new Set<string>();
      const bad = received.find(({ message, session }) => {
        if (isResponse(message) || !("id" in message)) return false;
        const fresh = used.size < used.add(`${session}:${JSON.stringify(message.id)}`).size;
        return !hasId(message.id) || !fresh || String(message.method).startsWith("notifications/");
      });
      return shown(bad);
    },
  },
  {
    // No client sends an unknown method in earnest, so this does no harm until one probes for a newer revision.
    id: "unknown-method",
    level: "warning",
    says: "An unknown method is answered with the error -32601.",
    page: "basic, through JSON-RPC",
    broken({ exchanges, history }) {
      const asked = exchanges.find(({ method }) => method === UNKNOWN_METHOD);
      if (!asked || history.ended) return undefined;
      const [reply] = asked.responses;
      const refusedByHttp = eventsOf(history, "http").some(
        ({ purpose, status, seq }) => purpose === "request" && status >= 400 && seq > asked.request.seq,
      );
      if (!reply) return refusedByHttp ? undefined : { observed: "It was not answered.", events: [asked.request.seq] };
      return objectOf(reply.message.error).code === -32601
        ? undefined
        : shown(reply, "It answered", [asked.request.seq]);
    },
  },
];
