// For `broken-session`: the API is healthy again, and calls go on failing, though they work in a new process.
import { duration, named, quote } from "../../base/quote.js";
import { UNCLEAR, type Violation } from "../../model/finding.js";
import { framesOf, msBetween, replyText, succeeded } from "../../model/history.js";
import { episodesOf, worked } from "../../oracle/upstream/episodes.js";
import type { Request } from "../../oracle/upstream/requests.js";
import type { Evidence } from "../evidence.js";
import { API_CAUSE, failureText, proofOf } from "./words.js";

/** After these, a client may rightly hold back for long, or want a new login. */
const MAY_LAST = ["401", "404", "429-short", "429-long"];

export function staysBroken({ history, baseline }: Evidence): Violation[] {
  const all = episodesOf(history, baseline);
  const at = all.findIndex((one, index) => {
    const next = all[index + 1];
    return (
      !one.failure &&
      one.attempt.reply &&
      !worked(one) &&
      next &&
      next.attempt.session !== one.attempt.session &&
      worked(next)
    );
  });
  const [stuck, afresh] = [all[at], all[at + 1]];
  const setbacks = all
    .slice(0, at)
    .filter(({ failure, attempt }) => failure && attempt.session === stuck?.attempt.session);
  const last = setbacks.at(-1);
  if (!stuck || !afresh || !last) return [];
  const isSingle = setbacks.length === 1 && last.tries.filter(({ failure }) => failure).length === 1;
  const isNeeded = ({ endpoint }: Request): boolean =>
    baseline.api?.needs.some((need) => need.endpoint === endpoint) ?? false;
  // That is what an open circuit breaker does, and it may close after we have stopped watching.
  const holdsBack = all
    .slice(all.indexOf(last) + 1, at + 1)
    .every(({ attempt, requests }) => !succeeded(attempt) && !requests.some(isNeeded));
  const mayBeMeant = holdsBack || !isSingle || MAY_LAST.includes(last.failure ?? "");
  const ms = msBetween(history, last.attempt.reply?.seq ?? last.attempt.seq, stuck.attempt.seq) ?? 0;
  return [
    {
      level: mayBeMeant ? "warning" : "error",
      cause: mayBeMeant ? `${API_CAUSE}${UNCLEAR}` : API_CAUSE,
      summary: `Once its API has failed, ${named(stuck.call.tool)} goes on failing though the API is healthy again.`,
      expected: "When the API is healthy again, the next call works.",
      observed: `${failureText(last)}. ${duration(ms)} later, with the API healthy, a call still got ${quote(replyText(stuck.attempt))}${holdsBack ? ", and the API was not asked" : ""}. In a new process it worked.`,
      basis: "Practice: a host keeps a server running for days, and APIs fail for moments.",
      fix: `Look for a rejected promise, a failed client or an empty result that is kept for later calls.${mayBeMeant ? " If it is a circuit breaker or a cache that expires, accept this finding." : ""}`,
      events: [...proofOf(last), ...framesOf([stuck.call, afresh.call])],
    },
  ];
}
