import { isObject, type JsonObject, objectOf, parseJson, stringifyJson, stringOf } from "../base/json.js";
import { META } from "../model/mcp.js";

export const OPENINGS: readonly string[] = ["initialize", "server/discover"];

export const INITIALIZED = "notifications/initialized";

/** A method that no server has. With `notifications/` before it, a notification that none knows. */
export const UNKNOWN_METHOD = "shakedown/unknown";

/** The line that each message arrived as. Messages are never changed in place, so an untouched one leaves as it came. */
const LINES = new WeakMap<JsonObject, Buffer>();

/** Whether a value is meant as a JSON-RPC message, however badly it is formed. */
function isMessage(value: unknown): value is JsonObject {
  return isObject(value) && ("jsonrpc" in value || ("id" in value && ("result" in value || "error" in value)));
}

/** Anything that a lenient server or client might act on. */
function mayBeMessage(value: unknown): value is JsonObject {
  return isObject(value) && ["jsonrpc", "method", "result", "error"].some((key) => key in value);
}

/** The JSON in a text that could hold messages. Most log lines are turned down unparsed. */
function jsonIn(text: string): unknown {
  return /^\s*[{[]/.test(text) ? parseJson(text) : undefined;
}

/** The messages in a line, a body or an event: several for a batch. `undefined` for noise, a JSON log line included. */
export function parseMessages(text: string): JsonObject[] | undefined {
  const values = [jsonIn(text)].flat();
  return values.every(isMessage) ? values : undefined;
}

export function isBatch(text: string): boolean {
  return /^\s*\[/.test(text);
}

/** For the proxy: all on a line that the other side might act on, so that a sloppy call does not get past a lock. */
export function parseRelayed(line: Buffer): JsonObject[] {
  const value = jsonIn(line.toString().replace(/^\uFEFF/, ""));
  if (mayBeMessage(value)) LINES.set(value, line);
  return [value].flat().filter(mayBeMessage);
}

/** A message's bytes, without the newline. */
export function lineOf(message: JsonObject): Buffer {
  return LINES.get(message) ?? Buffer.from(stringifyJson(message));
}

export function isRequest(message: JsonObject): boolean {
  return typeof message.method === "string" && message.id !== undefined && message.id !== null;
}

/** A modern subscription is a request that stays open, and nobody waits for its reply. */
export function isSubscription(request: JsonObject): boolean {
  return request.method === "subscriptions/listen";
}

export function paramsOf(message: JsonObject): JsonObject {
  return objectOf(message.params);
}

export function metaOf(message: JsonObject): JsonObject {
  return objectOf(paramsOf(message)._meta);
}

export function isModernRequest(request: JsonObject): boolean {
  return META.version in metaOf(request);
}

/** The tool that a message calls, if it is a tool call. */
export function toolOf(message: JsonObject): string | undefined {
  return message.method === "tools/call" ? stringOf(paramsOf(message).name) : undefined;
}

/** The id of the request that a message cancels, if it is a cancellation. */
export function cancelledBy(message: JsonObject): unknown {
  return message.method === "notifications/cancelled" ? paramsOf(message).requestId : undefined;
}

/** What a request asks, without what differs from one connection to the next. */
export function questionOf(request: JsonObject): JsonObject {
  const { _meta, ...params } = paramsOf(request);
  return request.method === "tools/call" ? { ...params, arguments: params.arguments ?? {} } : params;
}

const RETRY_KEY = /idempoten|dedup|^(client|request)[_-]?(id|token)$/i;

/** Whether a call has an argument by which its server can tell a retry from a new call. */
export function hasRetryKey(given: JsonObject): boolean {
  return Object.entries(given).some(([name, value]) => RETRY_KEY.test(name) && value !== "" && value !== null);
}

export function withoutRetryKey(given: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(given).filter(([name]) => !RETRY_KEY.test(name)));
}

export function isFailure(reply: JsonObject): boolean {
  return Boolean(reply.error) || objectOf(reply.result).isError === true;
}

/** A reply in the request's own era. */
export function resultFor(request: JsonObject, result: JsonObject): JsonObject {
  const era = isModernRequest(request) ? { resultType: "complete" } : {};
  return { jsonrpc: "2.0", id: request.id, result: { ...era, ...result } };
}

export function errorFor(request: JsonObject, code: number, message: string, data?: JsonObject): JsonObject {
  return { jsonrpc: "2.0", id: request.id, error: { code, message, ...(data ? { data } : {}) } };
}

/** An error that the model gets to read. */
export function toolErrorFor(request: JsonObject, text: string): JsonObject {
  return resultFor(request, { content: [{ type: "text", text }], isError: true });
}

/** A copy of a reply with some fields of its result replaced. */
export function withResult(reply: JsonObject, fields: JsonObject): JsonObject {
  return { ...reply, result: { ...objectOf(reply.result), ...fields } };
}

/** A copy of a tool's reply with one more block of text. */
export function withText(reply: JsonObject, text: string): JsonObject {
  const { content } = objectOf(reply.result);
  return withResult(reply, { content: [...(Array.isArray(content) ? content : []), { type: "text", text }] });
}
