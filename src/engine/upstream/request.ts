// A target's request, read whole, and what it means by the customs of HTTP APIs.
import type { IncomingMessage } from "node:http";
import { unescape as percentDecoded } from "node:querystring";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import { MAX_DEPTH } from "../base/document.js";
import { canonical, isNumeric, isObject, type JsonObject, nestsDeeper, objectOf, parseJson } from "../base/json.js";
import { TOKEN } from "../base/tokens.js";
import { Inconclusive } from "../model/event.js";
import { type Effect, type RecordedExchange, splitUrl } from "../model/upstream.js";
import { looksGenerated } from "../secrets/values.js";
import { type GraphqlRequest, graphqlIn } from "./graphql.js";

export const MAX_BODY_BYTES: number = 16 * 1024 * 1024;

/** In the last part of a path, or in an RPC's method. */
const READING_WORD =
  /^(search|query|find|lookup|list|get|fetch|read|filter|count|describe|info|history|retrieve|scan|embed|embeddings|validate|preview)$/;
const KEY_NAME = /idempoten|dedup|^client.?(request.?)?(token|msg.?id)$|^(?!x-|client-)\w+-request-id$/i;
/** As a name or as a value, these turn a feature on, and are the same for every write. */
const SWITCH = /^(dedup(e|licate)?|idempotent|true|false|yes|no|on|off)$/i;
const LATER_PAGE = /^(cursor|after|offset|skip|start.?(at|cursor)?|starting_after|(next.?)?page.?token)$/i;

export interface ApiRequest {
  method: string;
  url: string;
  origin: string;
  path: string;
  query: URLSearchParams;
  /** Lower-case names. */
  headers: Record<string, string>;
  /** As it was sent. */
  bytes: Buffer;
  text: string;
  /** What it says, as JSON, as a form or in its query. */
  fields: JsonObject;
  graphql?: GraphqlRequest;
  /** In lower case. */
  tokens: string[];
}

export const tooLarge = (what: string): Inconclusive =>
  new Inconclusive(`${what} is larger than the limit of ${MAX_BODY_BYTES / 1024 / 1024} MiB for a body.`);

export async function readWhole(message: IncomingMessage, what: string): Promise<Buffer> {
  if (Number(message.headers["content-length"]) > MAX_BODY_BYTES) throw tooLarge(what);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of message) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw tooLarge(what);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** One that cannot be unpacked stays as it is. */
export function unpacked(bytes: Buffer, encoding: string | undefined, what: string): Buffer {
  const unpack = encoding === "br" ? brotliDecompressSync : /gzip|deflate/.test(encoding ?? "") && unzipSync;
  try {
    return unpack ? unpack(bytes, { maxOutputLength: MAX_BODY_BYTES }) : bytes;
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(what);
    return bytes;
  }
}

export const headersOf = ({ headers }: IncomingMessage): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value].flat().join(", ")]));

export const tokensIn = (text: string): string[] => [...new Set(text.toLowerCase().match(TOKEN))];

export async function readRequest(message: IncomingMessage, url: string): Promise<ApiRequest> {
  const what = "A request of the target's";
  const [headers, bytes] = [headersOf(message), await readWhole(message, what)];
  const text = unpacked(bytes, headers["content-encoding"], what).toString();
  return { ...requestOf({ method: message.method ?? "GET", url, headers, body: text }), bytes };
}

/** A request as a history or a HAR file holds it, read. */
export type ParsedRequest = Omit<ApiRequest, "bytes">;

export function requestOf({ method, url, headers, body: text }: Omit<RecordedExchange, "answer">): ParsedRequest {
  const { origin, path, query: search } = splitUrl(url);
  const query = new URLSearchParams(search);
  const fields = { ...Object.fromEntries(query), ...fieldsOf(text, headers["content-type"] ?? "") };
  const tokens = tokensIn(`${url} ${text} ${encodedIn(text)}`);
  return { method, url, origin, path, query, headers, text, fields, graphql: graphqlIn(fields), tokens };
}

/** Some APIs take a file or a mail in base64. */
function encodedIn(text: string): string {
  const pieces = text.match(/(?<=")[\w+/-]{20,65536}={0,2}(?=")/g) ?? [];
  return pieces.map((piece) => Buffer.from(piece, "base64").toString("latin1")).join(" ");
}

function fieldsOf(text: string, type: string): JsonObject {
  if (text === "") return {};
  const json = parseJson(text);
  if (json !== undefined && !nestsDeeper(json, MAX_DEPTH)) return isObject(json) ? json : { value: json };
  if (/^[\w%.[\]-]+=\S*$/.test(text) && !type.startsWith("text/")) return Object.fromEntries(new URLSearchParams(text));
  const boundary = /boundary="?([^";]+)/.exec(type)?.[1];
  const parts = (boundary ? text.split(`--${boundary}`) : []).flatMap((part) => {
    const end = part.indexOf("\r\n\r\n");
    const name = end === -1 ? undefined : /\bname="([^"]*)"/.exec(part.slice(0, end))?.[1];
    return name === undefined ? [] : [[name, part.slice(end + 4).replace(/\r?\n$/, "")]];
  });
  return parts.length > 0 ? Object.fromEntries(parts) : { body: text };
}

export const segmentsOf = (path: string): string[] =>
  path.split("/").flatMap((segment) => (segment === "" ? [] : percentDecoded(segment)));

/** Whether a part of a path names one record. A version does not. */
export const isId = (segment: string): boolean => /\d/.test(segment) && !/^(v\d[\w.]*|oauth2)$/i.test(segment);

/** What one URL is asked to do, where the body or a header says so. */
export function operationOf({ graphql, fields, headers }: ParsedRequest): string | undefined {
  const rpc = fields.jsonrpc !== undefined && typeof fields.method === "string" ? fields.method : undefined;
  return graphql?.fields[0]?.name ?? rpc ?? headers["x-amz-target"];
}

export function endpointOf(request: ApiRequest): string {
  const { method, origin, path } = request;
  const masked = segmentsOf(path).map((segment) => (isId(segment) ? "*" : segment));
  return [method, `${origin}/${masked.join("/")}`, operationOf(request)].filter(Boolean).join(" ");
}

export const asksForAccessToken = ({ method, fields }: ParsedRequest): boolean =>
  method === "POST" && fields.grant_type !== undefined;

/** `onlyReads`: it comes from an observer, or from a tool that says it is read-only, so a POST is a search. */
export function effectOf(request: ApiRequest, onlyReads: boolean): Effect {
  const { method, graphql, path } = request;
  if (graphql && method === "POST") return graphql.mutates ? "write" : "read";
  if (["PUT", "DELETE"].includes(method)) return "idempotent";
  if (method !== "POST") return method === "PATCH" ? "write" : "read";
  const name = operationOf(request) ?? segmentsOf(path).at(-1) ?? "";
  const words: string[] =
    name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  // POST /list makes a list, and POST /notes.list reads one.
  const isSearch =
    words.some((word) => READING_WORD.test(word)) && !words.some((word) => /^(create|add|set|mark|update)/.test(word));
  if (!onlyReads && words.includes("upsert")) return "idempotent";
  return onlyReads || asksForAccessToken(request) || (isSearch && name !== "list" && name !== "read")
    ? "read"
    : "write";
}

const isKey = (value: unknown): boolean =>
  isNumeric(value) || (typeof value === "string" && value !== "" && !SWITCH.test(value));

/** What makes the API take a repeat for the first. An id that the client made up for the record does that too. */
export function idempotencyKeyOf({ headers, fields, graphql, text }: ParsedRequest): string | undefined {
  const inBody = { ...fields, ...graphql?.variables, ...objectOf(graphql?.variables.input) };
  const named = [...Object.entries(headers), ...Object.entries(inBody)].find(
    ([name, value]) => KEY_NAME.test(name) && !SWITCH.test(name) && isKey(value),
  );
  if (named) return canonical(named[1]);
  const isOwnId = typeof inBody.id === "string" && inBody.id.length >= 12 && looksGenerated(inBody.id);
  return isOwnId && fields.jsonrpc === undefined ? text : undefined;
}

/** A client that reads until a page is empty must come to one. */
export function asksForLaterPage({ fields, graphql }: ApiRequest): boolean {
  return Object.entries({ ...fields, ...graphql?.variables }).some(([name, value]) =>
    /^page(.?(num(ber)?|no))?$/i.test(name)
      ? Number(value) > 1
      : LATER_PAGE.test(name) &&
        /^(?!0$|\d{4}-\d\d-)./.test(String(value ?? "")) &&
        !(name === "start" && /^\d{9}/.test(String(value))),
  );
}
