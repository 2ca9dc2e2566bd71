// How findings speak of a failing API.
import { clip, count, visible } from "../../base/quote.js";
import { framesOf } from "../../model/history.js";
import type { FaultName } from "../../model/plan.js";
import { FAILURES } from "../../model/upstream.js";
import type { Episode } from "../../oracle/upstream/episodes.js";
import { type Request, requestLine } from "../../oracle/upstream/requests.js";

/** One way of handling errors is behind what all five faults show, so they share a cause. */
export const API_CAUSE = "upstream";

export const API_FAULTS: readonly FaultName[] = [
  "upstream-error",
  "upstream-lost-reply",
  "upstream-rate-limit",
  "upstream-hang",
  "upstream-garbage",
];

export const shownRequest = (request: Pick<Request, "method" | "url">): string =>
  visible(clip(requestLine(request), 120));

/** `To POST https://api.example.com/issues, the API answered 500`. */
export function failureText({ failure, need, tries }: Episode): string {
  const request = tries[0] ?? need?.request;
  const failed = tries.filter((one) => one.failure).length;
  const wait = tries[0]?.retryAfter === undefined ? "" : ` with Retry-After: ${tries[0].retryAfter}`;
  const what = failure ? FAILURES[failure].told : "failed";
  const told = `API ${request?.effect === "read" ? what.replace("did the work and ", "") : what}${wait}${failed > 1 ? `, ${count(failed, "time")}` : ""}`;
  return request ? `To ${shownRequest(request)}, the ${told}` : `The ${told}`;
}

export function proofOf({ call, tries }: Episode): number[] {
  return [...framesOf([call]), ...tries.slice(0, 10).map(({ seq }) => seq)];
}
