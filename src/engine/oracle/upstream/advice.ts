// What to tell the user where a control could not work with the stand-in.
import { parseJson, stringifyJson } from "../../base/json.js";
import { clip, named, visible } from "../../base/quote.js";
import { TOKEN } from "../../base/tokens.js";
import { eventsOf, type History } from "../../model/history.js";
import { escapeSlots } from "../../plan/placeholders.js";
import { notesOf, type Request, requestLine } from "./requests.js";

const LONGEST_SAMPLE = 300;

export const isMadeUp = ({ source, failure }: Request): boolean =>
  !failure && (source === "store" || source === "openapi");

/** The latest answer that the stand-in made up. With `reading`, of those to the observer. */
export function lastMadeUp(history: History, reading: boolean = false): Request | undefined {
  return eventsOf(history, "upstream").findLast((one) => isMadeUp(one) && Boolean(one.reading) === reading);
}

/** The url of a route for it, and for its like in any other call. */
export const urlPatternOf = ({ endpoint }: Pick<Request, "endpoint">): string =>
  endpoint.replace(/\[redacted:[^\]]*\]/g, "*").split(" ")[1] ?? "*";

/** The request that the target may have been unable to use the answer to, and a route for it. */
export function routeAdvice(request: Request | undefined): string | undefined {
  if (!request) return undefined;
  const { method, status, answer = "", source } = request;
  const sample = answer.length > LONGEST_SAMPLE ? {} : parseJson(answer.replace(TOKEN, "{{token}}"));
  const url = urlPatternOf(request);
  const route = escapeSlots(stringifyJson({ method, url, status, json: sample }), ["token", "upstream"]);
  return (
    `The stand-in made up its answer to ${visible(clip(requestLine(request), 200))}${source === "openapi" ? " from upstream.openapi" : ""}. ` +
    `If the target cannot use that, add to upstream.routes, with the fields that the real API sends: ${visible(route)}`
  );
}

/** For a control in which the stand-in saw no request. */
export function noRequestReason(history: History): string {
  const [unreadable] = notesOf(history, "unreadable");
  const isConfined = eventsOf(history, "stand-in").some(({ confined }) => confined);
  return [
    `The stand-in saw no request from ${named(history.scenario?.call.tool)}, so nothing more was run.`,
    unreadable
      ? `The target did connect. ${unreadable.detail}`
      : "If the call uses an API, its client ignores HTTPS_PROXY: give the target {{upstream}} as its base URL. If not, remove upstream or the scenario.",
    !isConfined && "This system has no network namespaces, so the call may have reached the real API.",
    history.ended?.reason,
  ]
    .filter(Boolean)
    .join(" ");
}
