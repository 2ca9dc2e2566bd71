import { canonical, isObject, objectOf } from "../../base/json.js";
import { resultOf } from "../../model/history.js";
import { isResponse, META, MODERN } from "../../model/mcp.js";
import { type Frames, messageWhere, resultWhere } from "./frames.js";
import type { Rule } from "./rule.js";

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
    says: "Every result has a resultType.",
    page: "basic",
    broken: (frames) => resultWhere(frames, undefined, ({ resultType }) => typeof resultType !== "string"),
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
    says: "A list has a ttlMs of 0 or more and a cacheScope.",
    page: "server/utilities/caching",
    broken: (frames) =>
      resultWhere(
        frames,
        "tools/list",
        ({ ttlMs, cacheScope }) => !(Number(ttlMs) >= 0) || typeof cacheScope !== "string",
      ),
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
    id: "input-required",
    level: "error",
    says: "input_required has inputRequests or a requestState, and asks only for what the client has declared.",
    page: "basic/patterns/mrtr",
    broken(frames) {
      const declared = Object.keys(objectOf(objectOf(frames.exchanges.at(-1)?.params._meta)[META.capabilities]));
      return resultWhere(frames, undefined, ({ resultType, inputRequests, requestState }) => {
        const asks = Object.values(objectOf(inputRequests)).map(
          (request) => String(objectOf(request).method).split("/")[0] ?? "",
        );
        return (
          resultType === "input_required" &&
          ((asks.length === 0 && requestState === undefined) || asks.some((ask) => !declared.includes(ask)))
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
