import { objectOf, parseJson } from "../base/json.js";
import { type Attempt, type Call, replyText, succeeded } from "../model/history.js";
import { textsOf } from "../model/mcp.js";

/** What the client knows of a call. One with no answer may or may not have happened. */
export type Standing = "acknowledged" | "refused" | "unknown" | "unsent";

const REFUSAL =
  /^\W{0,4}(error|failed|failure|invalid|cannot|can't|could not|unable|refused|rejected|denied)\b|^\s*(❌|⚠)|\b(conflict|busy|locked|try again|rate.?limit|too many|is required|must be|ENOSPC|EFBIG|disk full)\b/i;

/** Many tools say no in an ordinary result, with no `isError`. */
export function readsAsRefusal(attempt: Attempt): boolean {
  return textsOf(attempt.reply?.result).some((text) => {
    const json = parseJson(text);
    if (json === undefined) return REFUSAL.test(text.slice(0, 300));
    const { ok, success, error, status } = objectOf(json);
    return ok === false || success === false || Boolean(error) || (typeof status === "string" && REFUSAL.test(status));
  });
}

/** `literal`: this tool's ordinary reply already reads like a refusal, so only `isError` counts. */
export function accepted(attempt: Attempt, literal: boolean): boolean {
  return succeeded(attempt) && (literal || !readsAsRefusal(attempt));
}

/** A call's standing when event number `after` had been seen. */
export function standingOf(call: Call, after: number, literal: boolean): Standing {
  const sent = call.attempts.filter((attempt) => attempt.seq <= after);
  const answered = sent.filter((attempt) => attempt.reply && attempt.reply.seq <= after);
  if (sent.length === 0) return "unsent";
  if (answered.some((attempt) => accepted(attempt, literal))) return "acknowledged";
  // Some servers answer a cancel with an error, whatever became of the work.
  return answered.length === sent.length && !sent.some((attempt) => attempt.cancelled) ? "refused" : "unknown";
}

export function lastReply(call: Call): string {
  const attempt = call.attempts.findLast(({ reply }) => reply);
  return attempt ? replyText(attempt) : "";
}
