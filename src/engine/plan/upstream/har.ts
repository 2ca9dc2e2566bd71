// Reads a HAR file, as browsers, proxies and `shakedown export` write it.
import { parseJsonText } from "../../base/document.js";
import { arrayOf, isContainer, isObject, objectOf, scalarText } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";
import type { RecordedExchange } from "../../model/upstream.js";

/** They describe how the body travelled. A HAR file holds it decoded. */
export const TRANSFER_HEADERS: ReadonlySet<string> = new Set(
  "connection keep-alive content-length content-encoding transfer-encoding upgrade trailer alt-svc date".split(" "),
);
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~\x80-\xff]*$/;

type Pair = [name: string, value: string];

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
    const status = Number(scalarText(response.status) || Number.NaN);
    if (!Number.isInteger(status) || status > 999) throw refusal(`${place}.response.status`, "must be an HTTP status");
    const content = objectOf(response.content);
    if (typeof (content.text ?? "") !== "string") throw refusal(`${place}.response.content.text`, "must be text");
    if (content.encoding === "base64" && !/^[\w+/=\s-]*$/.test(String(content.text ?? "")))
      throw refusal(`${place}.response.content.text`, "is not base64, as its encoding says");
    // A browser also lists what it blocked, took from its cache, or upgraded to a WebSocket.
    if (!/^https?:/i.test(url) || status < 200 || (status === 304 && !content.text)) return [];
    const pairsOf = (list: unknown, at: string): Pair[] =>
      arrayOf(list).map((pair, n) => {
        const { name, value } = objectOf(pair);
        if (typeof name !== "string") throw refusal(`${place}.${at}[${n}].name`, "must be text");
        if (isContainer(value)) throw refusal(`${place}.${at}[${n}].value`, "must be text");
        return [name, scalarText(value)];
      });
    const { text: sent, params, mimeType } = objectOf(request.postData);
    const body = scalarText(sent) || new URLSearchParams(pairsOf(params, "request.postData.params")).toString();
    const headers = headersOf([["content-type", scalarText(mimeType)], ...pairsOf(request.headers, "request.headers")]);
    const answer = {
      status: status === 304 ? 200 : status,
      headers: headersOf([
        ["content-type", scalarText(content.mimeType)],
        ["location", scalarText(response.redirectURL)],
        ...pairsOf(response.headers, "response.headers"),
      ]),
      body: Buffer.from(scalarText(content.text), content.encoding === "base64" ? "base64" : "utf8"),
    };
    return [{ method: method.toUpperCase(), url: new URL(url).href, headers, body, answer }];
  });
  if (exchanges.length === 0) throw refusal("log.entries", "holds no HTTP request that was answered");
  return exchanges;
}

/** Of two with one name, the later counts. */
function headersOf(given: readonly Pair[]): Record<string, string> {
  const headers = given
    // Firefox joins repeated headers with line breaks.
    .map(([name, value]) => [name.toLowerCase(), value.split("\n")[0] ?? ""] as const)
    .filter(([name, value]) => value !== "" && isHeader(name, value) && !TRANSFER_HEADERS.has(name));
  return Object.fromEntries(headers);
}
