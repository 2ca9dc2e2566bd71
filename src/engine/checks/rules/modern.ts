import { canonical, isObject, type JsonObject, objectOf } from "../../base/json.js";
import { duration } from "../../base/quote.js";
import { type Exchange, eventsOf, resultOf } from "../../model/history.js";
import { isResponse, META, MODERN } from "../../model/mcp.js";
import { cancelledBy, paramsOf } from "../../protocol/messages.js";
import { declaresTasks } from "../../protocol/tasks.js";
import { type Frames, malformedWhere, messageWhere, resultWhere, shown } from "./frames.js";
import { isCaching } from "./malformed.js";
import type { Observed, Rule } from "./rule.js";

const TAKE_INPUT = ["tools/call", "resources/read", "prompts/get"];

/** Threads of one server may pass each other. A message this long after the cancel was read has lost no such race. */
const OUTLIVED_MS = 250;

const declaredIn = ({ params }: Exchange): JsonObject => objectOf(objectOf(params._meta)[META.capabilities]);

function resultTypesFor(exchange: Exchange): unknown[] {
  const mayBeTask = exchange.method === "tools/call" && declaresTasks(exchange.params);
  return [
    "complete",
    ...(TAKE_INPUT.includes(exchange.method) ? ["input_required"] : []),
    ...(mayBeTask ? ["task"] : []),
  ];
}

function afterCancel({ history, exchanges, received }: Frames): Observed | undefined {
  const found = eventsOf(history, "sent").flatMap((cancel) => {
    const id = cancelledBy(cancel.message);
    if (id === undefined) return [];
    const own = exchanges.filter(({ request }) => request.session === cancel.session);
    const cancelled = own.find(({ request }) => request.message.id === id);
    // Once a request that followed the cancel has been answered, the cancel has been read.
    const read = own.find(({ request }) => request.seq > cancel.seq)?.responses[0];
    if (!cancelled || !read || (cancelled.responses[0]?.seq ?? cancel.seq) < cancel.seq) return [];
    const last = received.findLast(
      ({ session, seq, message }) =>
        session === cancel.session &&
        seq > read.seq &&
        (isResponse(message) ? message.id : paramsOf(message).progressToken) === id,
    );
    return last ? { last, ms: last.at - read.at, before: [cancelled.request.seq, cancel.seq, read.seq] } : [];
  });
  const [latest] = found.sort((a, b) => b.ms - a.ms);
  const seen =
    latest && shown(latest.last, `${duration(latest.ms)} after it had read the cancel, it sent`, latest.before);
  return seen && { ...seen, level: latest.ms > OUTLIVED_MS ? "error" : "warning" };
}

const RULES: readonly Rule<Frames>[] = [
  {
    id: "server-request",
    level: "error",
    says: "A server sends no requests; it answers with input_required.",
    page: "basic/transports",
    broken: (frames) => messageWhere(frames, (message) => !isResponse(message) && "id" in message),
  },
  {
    id: "result-type",
    level: "error",
    says: "Every result has a resultType, and one that its request allows.",
    page: "basic",
    broken: (frames) =>
      resultWhere(frames, undefined, ({ resultType }, exchange) => !resultTypesFor(exchange).includes(resultType)),
  },
  {
    id: "retired-code",
    level: "error",
    says: "The error codes -32002, -32042 and -32023 to -32099 are not used.",
    page: "basic, error codes",
    broken: (frames) =>
      messageWhere(frames, ({ error }) => {
        const code = Number(objectOf(error).code);
        return code === -32002 || (code <= -32023 && code >= -32099);
      }),
  },
  {
    id: "server-info",
    level: "warning",
    says: "Each result names the server in its _meta.",
    page: "basic, _meta",
    broken: (frames) => resultWhere(frames, undefined, ({ _meta }) => !isObject(objectOf(_meta)[META.server])),
  },
  {
    id: "caching",
    level: "error",
    says: "A list, a resource and the result of server/discover have a whole ttlMs of 0 or more, and a cacheScope of public or private.",
    milder: "for server/discover, where the official client fills them in",
    page: "server/utilities/caching",
    broken: (frames) => malformedWhere(frames, isCaching),
  },
  {
    id: "unasked-log",
    level: "error",
    says: "No log message is sent unless the request gave a logLevel.",
    page: "server/utilities/logging",
    broken: (frames) => messageWhere(frames, ({ method }) => method === "notifications/message"),
  },
  {
    id: "server-cancel",
    level: "error",
    says: "A server sends notifications/cancelled only to end a subscription.",
    page: "basic/patterns/cancellation",
    broken: (frames) => messageWhere(frames, ({ method }) => method === "notifications/cancelled"),
  },
  {
    id: "after-cancel",
    level: "error",
    says: "Nothing more is sent for a request that has been cancelled.",
    milder: `within ${OUTLIVED_MS} ms`,
    page: "basic/transports/stdio",
    broken: afterCancel,
  },
  {
    id: "input-required",
    level: "error",
    says: "input_required has inputRequests or a requestState, and asks only for what the client has declared.",
    page: "basic/patterns/mrtr",
    broken(frames) {
      return resultWhere(frames, undefined, ({ resultType, inputRequests, requestState }, exchange) => {
        const declared = Object.keys(declaredIn(exchange));
        const asks = Object.values(objectOf(inputRequests)).map(
          (request) => String(objectOf(request).method).split("/")[0] ?? "",
        );
        return (
          resultType === "input_required" &&
          ((asks.length === 0 && typeof requestState !== "string") || asks.some((ask) => !declared.includes(ask)))
        );
      });
    },
  },
  {
    id: "list-varies",
    level: "warning",
    says: "The tool list is the same, in the same order, from one request to the next.",
    page: "server/tools",
    broken(frames) {
      const firstPages = frames.exchanges.filter(
        ({ method, params }) => method === "tools/list" && params.cursor === undefined,
      );
      const [first] = firstPages.map(resultOf);
      return resultWhere(
        { ...frames, exchanges: firstPages },
        undefined,
        ({ tools }) => first !== undefined && canonical(tools) !== canonical(first.tools),
      );
    },
  },
];

/** The rules that came with 2026-07-28. */
export const MODERN_RULES: readonly Rule<Frames>[] = RULES.map((rule) => ({ ...rule, from: MODERN }));
