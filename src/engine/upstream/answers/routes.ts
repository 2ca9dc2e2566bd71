// Answers that the plan writes out.
import { mapStrings, stringifyJson } from "../../base/json.js";
import { type ApiAnswer, BASE_URL, type Route } from "../../model/upstream.js";
import { fillText, type Lookup } from "../../plan/placeholders.js";
import { TRANSFER_HEADERS } from "../../plan/upstream/har.js";
import type { ApiRequest } from "../request.js";

/** `*` matches anything. It takes one pass, however many there are. */
export function matchesPattern(text: string, pattern: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of rest) {
    const found = at === -1 ? -1 : text.indexOf(piece, at);
    at = found === -1 ? -1 : found + piece.length;
  }
  return at !== -1 && text.length - last.length >= at && text.endsWith(last);
}

/** A url with no host is for any, and one with no query is for any. */
export function routesFor(routes: readonly Route[], request: ApiRequest, lookup: Lookup): Route[] {
  const { origin, path, url } = request;
  return routes.filter((route) => {
    if (route.method && route.method !== "*" && route.method.toUpperCase() !== request.method) return false;
    const pattern = fillText(route.url, (found) => (found.name === "upstream" ? BASE_URL : lookup(found)));
    const forms = pattern.startsWith("/") ? [url.slice(origin.length), path] : [url, origin + path];
    return [...forms, forms[1]?.replace(/\/$/, "") ?? ""].some((form) => matchesPattern(form, pattern));
  });
}

/** A route that says only what the request does leaves the answer to the next source. */
export const hasAnswer = ({ effect, status, headers, json, text }: Route): boolean =>
  effect === undefined || [status, headers, json, text].some((part) => part !== undefined);

/** `{{token}}` is the one that the request carries. */
export function answerOfRoute(route: Route, request: ApiRequest, lookup: Lookup): ApiAnswer {
  const own: Lookup = (found) =>
    found.kind === "slot" && found.name === "token" ? (request.tokens.at(-1) ?? "") : lookup(found);
  const { status = 200, headers = {}, json, text } = mapStrings({ ...route, url: "" }, (one) => fillText(one, own));
  const type = json !== undefined ? "application/json" : text && "text/plain; charset=utf-8";
  const given = Object.entries(headers)
    .map(([name, value]) => [name.toLowerCase(), value] as const)
    .filter(([name]) => !TRANSFER_HEADERS.has(name));
  return {
    status,
    headers: { ...(type ? { "content-type": type } : {}), ...Object.fromEntries(given) },
    body: Buffer.from(json !== undefined ? stringifyJson(json) : (text ?? "")),
  };
}
