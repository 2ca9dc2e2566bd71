import { named, quote } from "../base/quote.js";
import { replyText } from "../model/history.js";
import { carriesMarker, type Episode, episodesOf, isUnclear, setbacksIn, toldIn } from "../oracle/upstream/episodes.js";
import { defineCheck } from "./check.js";
import { API_CAUSE, API_FAULTS, failureText, proofOf } from "./upstream/words.js";

/** These only spare a reply the warning. In any language, so does an isError where the outcome is clear. */
const ADMITS_DOUBT =
  /\b(may|might|could)( or may not| not)? (already )?have\b|\b(whether|unclear|uncertain|unconfirmed|not (be )?confirm)|\b(outcome|status|result)\W+(is )?unknown|unknown (outcome|if)/i;

export const unflaggedError = defineCheck({
  name: "unflagged-error",
  summary:
    "A request that the call needs failed, and the reply tells of it without `isError`. A warning. A reply that says " +
    "that a write may have been applied passes.",
  shownBy: API_FAULTS,
  find({ history, baseline }) {
    const all = episodesOf(history, baseline);
    const told = (episode: Episode): string => toldIn(episode, all, history, baseline);
    const flagsRefusal = all.some((one) => one.failure === "refused" && told(one) === "error");
    const isHonest = (episode: Episode): boolean =>
      episode.need?.writes === true &&
      // Many clients report a refusal and a reset alike.
      (isUnclear(episode) || episode.failure === "refused") &&
      (ADMITS_DOUBT.test(replyText(episode.attempt)) || (flagsRefusal && !carriesMarker(episode)));
    const episode = setbacksIn(all).find((one) => !one.need?.isAside && told(one) === "other" && !isHonest(one));
    if (!episode) return [];
    return [
      {
        level: "warning",
        cause: API_CAUSE,
        summary: `When its API fails, ${named(episode.call.tool)} answers without isError.`,
        expected: "The reply has isError.",
        observed: `${failureText(episode)}. The reply is an ordinary result: ${quote(replyText(episode.attempt))}`,
        basis: "Specification (tools, error handling): an API's failure is reported in the result, with isError: true.",
        fix: "Set isError on every reply that tells of a failure, and check the status before handing a body on.",
        events: proofOf(episode),
      },
    ];
  },
});
