// Reads a HAR file, as browsers, proxies and `shakedown export` write it.
import { parseJsonText } from "../../base/document.js";
import { arrayOf, isObject, type JsonObject, objectOf } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";
import type { ApiAnswer, RecordedExchange } from "../../model/upstream.js";

/** They describe how the body travelled. A HAR file holds it decoded. */
export const TRANSFER_HEADERS: ReadonlySet<string> = new Set(
  "connection keep-alive content-length content-encoding transfer-encoding upgrade trailer alt-svc date".split(" "),
);
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~\x80-\xff]*$/;

export const isHeader = (name: string, value: string): boolean => HEADER_NAME.test(name) && HEADER_VALUE.test(value);

export function parseHar(text: string, name: string): RecordedExchange[] {
  const refusal = (place: string, problem: string): UserError =>
    new UserError(`${name}: ${place} ${problem}. Export the file again, as HAR with content.`);
  const { entries } = objectOf(objectOf(parseJsonText(text, name)).log);
  if (!Array.isArray(entries)) throw refusal("log.entries", "must be a list, so this is no HAR file");
  const exchanges = entries.flatMap((entry, index): RecordedExchange[] => {
    const place = `log.entries[${index}]`;
    const { request, response } = objectOf(entry);
    if (!isObject(request)) throw refusal(`${place}.request`, "must be an object");
    const { method, url } = request;
    if (typeof method !== "string") throw refusal(`${place}.request.method`, "must be text");
    if (typeof url !== "string" || !URL.canParse(url)) throw refusal(`${place}.request.url`, "must be a whole URL");
    if (!isObject(response)) throw refusal(`${place}.response`, "must be an object");
    const status = Number(response.status ?? Number.NaN);
    if (!Number.isInteger(status) || status > 999) throw refusal(`${place}.response.status`, "must be an HTTP status");
    const content = objectOf(response.content);
    if (typeof (content.text ?? "") !== "string") throw refusal(`${place}.response.content.text`, "must be text");
    if (content.encoding === "base64" && !/^[\w+/=\s-]*$/.test(String(content.text ?? "")))
      throw refusal(`${place}.response.content.text`, "is not base64, as its encoding says");
    // A browser also lists what it blocked, took from its cache, or upgraded to a WebSocket.
    if (!/^https?:/i.test(url) || status < 200 || (status === 304 && !content.text)) return [];
    const answer = answerOf(status === 304 ? 200 : status, response, content);
    return [{ method: method.toUpperCase(), url: new URL(url).href, body: bodyOf(objectOf(request.postData)), answer }];
  });
  if (exchanges.length === 0) throw refusal("log.entries", "holds no HTTP request that was answered");
  return exchanges;
}

const pairsOf = (list: unknown): Array<[string, string]> =>
  arrayOf(list).map((pair) => [String(objectOf(pair).name), String(objectOf(pair).value ?? "")]);

function bodyOf({ text, params }: JsonObject): string {
  return typeof text === "string" && text !== "" ? text : new URLSearchParams(pairsOf(params)).toString();
}

function answerOf(status: number, response: JsonObject, { text, encoding, mimeType }: JsonObject): ApiAnswer {
  const given: Array<[string, string]> = [
    ["content-type", String(mimeType ?? "")],
    ["location", String(response.redirectURL ?? "")],
    ...pairsOf(response.headers),
  ];
  const headers = given
    // Firefox joins repeated headers with line breaks.
    .map(([name, value]) => [name.toLowerCase(), value.split("\n")[0] ?? ""] as const)
    .filter(([name, value]) => value !== "" && isHeader(name, value) && !TRANSFER_HEADERS.has(name));
  const body = Buffer.from(String(text ?? ""), encoding === "base64" ? "base64" : "utf8");
  return { status, headers: Object.fromEntries(headers), body };
}
