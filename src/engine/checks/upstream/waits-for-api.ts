// For `hang`: no answer came while, or after, the API failed.
import { duration, named } from "../../base/quote.js";
import type { Violation } from "../../model/finding.js";
import { type EventOf, eventsOf, type History } from "../../model/history.js";
import type { Episode } from "../../oracle/upstream/episodes.js";
import { failureText, proofOf } from "./words.js";

/** Hosts give up on a call after this long. Under a shorter limit, an answer might still have come in time. */
const HOST_LIMIT_MS = 60_000;

export function whileApiFails(episode: Episode, silence: EventOf<"silence">, history: History): Violation {
  const isTooLate = eventsOf(history, "stand-in").some(({ timeoutMs }) => timeoutMs >= HOST_LIMIT_MS);
  const isItsOwn = silence.id === episode.attempt.id && silence.session === episode.attempt.session;
  const wait = episode.tries[0]?.retryAfter
    ? "Where Retry-After is longer than a client waits, answer with isError and that time."
    : "Give every request a timeout, and its retries a limit.";
  return {
    level: isTooLate ? "error" : "warning",
    cause: history.label.fault ?? "plain",
    summary: `${named(silence.tool ?? silence.method)} gives no answer in time ${isItsOwn ? "while its API fails" : "once its API has failed"}.`,
    expected: "It gives up, and answers with isError before the client does.",
    observed: `${failureText(episode)}. ${isItsOwn ? "No reply" : "With the API healthy again, no reply to the next request"} came in ${duration(silence.ms)}.`,
    basis: "Practice: a host gives up after a minute, and the agent learns nothing of why.",
    fix: `${isItsOwn ? wait : "Look for a lock that is not released when a request fails."}${isTooLate ? "" : " If it does give up within a minute, a limits.timeoutMs of 60000 shows that."}`,
    events: [...proofOf(episode), silence.seq],
  };
}
