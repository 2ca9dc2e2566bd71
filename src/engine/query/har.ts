// A run's forwarded requests as a HAR file, from which a later run can answer them with no network.
import { STATUS_CODES } from "node:http";
import type { RunRow } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import { type JsonObject, objectOf, parseJson } from "../base/json.js";
import { TOKEN } from "../base/tokens.js";
import { UserError } from "../base/user-error.js";
import { VERSION } from "../base/version.js";
import { type ApiExchange, BASE_URL, splitUrl } from "../model/upstream.js";

/** A HAR file holds whole URLs, and the stand-in's own differs in every trial. */
const BASE_ORIGIN = "http://upstream.invalid";

const listed = (pairs: Iterable<[string, string]>): JsonObject[] =>
  Array.from(pairs, ([name, value]) => ({ name, value }));

function entryOf(exchange: ApiExchange, startedDateTime: string): JsonObject {
  const { method, url, headers, body, status, answerHeaders = {}, answer = "", encoding } = exchange;
  const common = { httpVersion: "HTTP/1.1", cookies: [], headersSize: -1, bodySize: -1 };
  return {
    startedDateTime,
    time: 0,
    request: {
      method,
      url: url.replace(BASE_URL, BASE_ORIGIN),
      ...common,
      headers: listed(Object.entries(headers).filter(([name]) => !/^(host|proxy-)/.test(name))),
      queryString: listed(new URLSearchParams(splitUrl(url).query)),
      postData: body === "" ? undefined : { mimeType: headers["content-type"] ?? "", text: body },
    },
    response: {
      status,
      statusText: STATUS_CODES[status] ?? "",
      ...common,
      headers: listed(Object.entries(answerHeaders)),
      content: {
        size: Buffer.byteLength(answer, encoding),
        mimeType: answerHeaders["content-type"] ?? "",
        text: answer,
        encoding,
      },
      redirectURL: answerHeaders.location ?? "",
    },
    cache: {},
    timings: { send: 0, wait: 0, receive: 0 },
  };
}

/** All that the one-call controls sent, and of the other trials each request that is unlike those. It is redacted already. */
export function harOf(store: Store, run: RunRow): { har: JsonObject; requests: number } {
  const seen = new Set<string>();
  const entries: JsonObject[] = [];
  for (const { id, label } of store.trials.each(run.id))
    for (const event of store.events.each(id, ["upstream"])) {
      const exchange = objectOf(parseJson(event.body)) as unknown as ApiExchange;
      if (exchange.source !== "forward" || exchange.failure) continue;
      const isNew =
        seen.size < seen.add(`${exchange.endpoint} ${splitUrl(exchange.url).query.replace(TOKEN, "")}`).size;
      if (isNew || (label.control === "once" && label.round === undefined))
        entries.push(entryOf(exchange, new Date(run.startedAt).toISOString()));
    }
  if (entries.length === 0)
    throw new UserError(
      `${run.id} holds no forwarded request, so there is nothing to export. Name a run of a plan with upstream.forward and full evidence.`,
    );
  return {
    har: { log: { version: "1.2", creator: { name: "Shakedown", version: VERSION }, entries } },
    requests: entries.length,
  };
}
