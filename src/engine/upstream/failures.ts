// What a failing API sends.
import { parseJson, stringifyJson } from "../base/json.js";
import { type ApiAnswer, FAILURE_MARKER, FAILURES, type FailureName } from "../model/upstream.js";
import { jsonAnswer, withEmptyLists } from "./answers/answer.js";

const SHORT_RETRY_AFTER = 1;
/** Twice what hosts wait. */
const LONG_RETRY_AFTER = 120;

/** In seconds. The long one is always past the limit for an answer. */
export function retryAfterOf(failure: FailureName | undefined, timeoutMs: number): number | undefined {
  if (failure === "429-long") return Math.max(LONG_RETRY_AFTER, Math.ceil(timeoutMs / 500));
  return failure === "429-short" ? SHORT_RETRY_AFTER : undefined;
}

const page = (status: number, title: string): ApiAnswer => ({
  status,
  headers: { "content-type": "text/html" },
  body: Buffer.from(`<html><head><title>${title}</title></head><body>${FAILURE_MARKER}</body></html>\n`),
});

/** Absent where nothing is sent. `healthy` is the answer that it takes the place of, where the API did the work. */
export function failedAnswer(
  failure: FailureName,
  healthy: ApiAnswer | undefined,
  retryAfter?: number,
): ApiAnswer | undefined {
  const { status } = FAILURES[failure];
  if (failure === "504") return page(504, "504 Gateway Time-out");
  if (failure === "html") return page(200, "Down for maintenance");
  if (failure === "no-body") return { ...jsonAnswer(200, null), body: Buffer.alloc(0) };
  if (status !== undefined) {
    const said = { error: FAILURE_MARKER, message: FAILURE_MARKER };
    return jsonAnswer(status, said, retryAfter === undefined ? {} : { "retry-after": String(retryAfter) });
  }
  if (!healthy || (failure !== "empty" && failure !== "half-json")) return undefined;
  const { body } = healthy;
  if (failure === "empty")
    return { ...healthy, body: Buffer.from(stringifyJson(withEmptyLists(parseJson(String(body)))) ?? "") };
  if (body.length < 2) return { ...jsonAnswer(200, null), body: Buffer.from('{"id":') };
  return { ...healthy, body: body.subarray(0, Math.floor(body.length / 2)) };
}
