import { type JsonObject, objectOf, stringOf } from "../../base/json.js";
import { isModern, LATEST_LEGACY, META, MODERN, REVISIONS } from "../../model/mcp.js";
import type { Call } from "../../model/recording.js";
import { errorFor, isModernRequest, paramsOf, resultFor } from "../../protocol/messages.js";
import { introduction, resultOfCall } from "../../protocol/recorded-calls.js";

const succeeded = (calls: readonly Call[], method: string): Call | undefined =>
  calls.find((call) => call.method === method && call.outcome === "ok");

function initialize(calls: readonly Call[], request: JsonObject): JsonObject {
  const opening = succeeded(calls, "initialize");
  const result: JsonObject = opening
    ? resultOfCall(opening)
    : { protocolVersion: LATEST_LEGACY, ...introduction(calls) };
  // A client older than the recording would refuse its revision.
  const asked = REVISIONS.find((revision) => revision === paramsOf(request).protocolVersion && !isModern(revision));
  return resultFor(
    request,
    asked && asked < stringOf(result.protocolVersion) ? { ...result, protocolVersion: asked } : result,
  );
}

function discover(calls: readonly Call[], request: JsonObject): JsonObject {
  const recorded = succeeded(calls, "server/discover");
  if (recorded) return resultFor(request, resultOfCall(recorded));
  if (!calls.some((call) => isModernRequest(call.request.message) && call.outcome === "ok")) {
    return errorFor(request, -32601, "The recorded server speaks an older revision. Use initialize.");
  }
  const { serverInfo, ...rest } = introduction(calls);
  const _meta = { [META.server]: objectOf(serverInfo) };
  return resultFor(request, { supportedVersions: [MODERN], ...rest, ttlMs: 0, cacheScope: "private", _meta });
}

const empty = (_: readonly Call[], request: JsonObject): JsonObject => resultFor(request, {});

/** Requests about the connection itself. They differ with every client, so no strategy applies to them. */
const REPLIES = new Map([
  ["initialize", initialize],
  ["server/discover", discover],
  ["ping", empty],
  ["logging/setLevel", empty],
]);

export function handshakeReply(calls: readonly Call[], request: JsonObject): JsonObject | undefined {
  return REPLIES.get(stringOf(request.method))?.(calls, request);
}

/** Accepts a modern subscription. A recording never changes, so nothing follows. */
export function acknowledgementOf(request: JsonObject): JsonObject {
  const params = {
    notifications: paramsOf(request).notifications ?? {},
    _meta: { "io.modelcontextprotocol/subscriptionId": request.id },
  };
  return { jsonrpc: "2.0", method: "notifications/subscriptions/acknowledged", params };
}
