// Answers from the user's own mock or sandbox. A redirect is passed on, never followed, so nothing else is reached.
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { messageOf } from "../../base/user-error.js";
import { Inconclusive } from "../../model/event.js";
import type { ApiAnswer } from "../../model/upstream.js";
import { TRANSFER_HEADERS } from "../../plan/upstream/har.js";
import { type ApiRequest, headersOf, readWhole, unpacked } from "../request.js";

const OURS =
  /^(host|proxy-.*|connection|keep-alive|transfer-encoding|upgrade|expect|te|accept-encoding|content-length)$/;

/** The path of `base` goes before the request's, unless that has it already. */
function forwardedPath(base: URL, path: string): string {
  const prefix = base.pathname.replace(/\/+$/, "");
  return `${path}/`.startsWith(`${prefix}/`) ? path : prefix + path;
}

/** `base` must have passed the remote gate. */
export function forward(base: URL, request: ApiRequest, signal: AbortSignal): Promise<ApiAnswer> {
  const { method, origin, url, bytes } = request;
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !OURS.test(name)));
  if (bytes.length > 0) headers["content-length"] = String(bytes.length);
  const send = base.protocol === "https:" ? secureRequest : plainRequest;
  const what = "An answer from upstream.forward";
  return new Promise<ApiAnswer>((resolve, reject) => {
    const path = forwardedPath(base, url.slice(origin.length) || "/");
    const outgoing = send(base, { method, path, headers, agent: false, signal }, (response) =>
      readWhole(response, what)
        .then((body) => ({
          status: response.statusCode ?? 502,
          headers: Object.fromEntries(
            Object.entries(headersOf(response)).filter(([name]) => !TRANSFER_HEADERS.has(name)),
          ),
          body: unpacked(body, response.headers["content-encoding"], what),
        }))
        .then(resolve, reject),
    );
    outgoing.on("error", reject).end(bytes);
  }).catch((error) => {
    if (error instanceof Inconclusive) throw error;
    throw new Inconclusive(
      `upstream.forward did not answer: ${messageOf(error) || error.code}. Start it, or correct its URL.`,
    );
  });
}
