import { named, quote } from "../base/quote.js";
import { UNCLEAR } from "../model/finding.js";
import { eventsOf, filesAt, observation, replyText } from "../model/history.js";
import { API_SOURCE } from "../model/upstream.js";
import {
  AFTER_OUTAGES,
  type Episode,
  episodesOf,
  setbacksIn,
  toldIn,
  wasOverwritten,
} from "../oracle/upstream/episodes.js";
import type { Need } from "../oracle/upstream/needs.js";
import { isIndirect, shows } from "../oracle/upstream/needs.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";
import { API_CAUSE, API_FAULTS, failureText, proofOf } from "./upstream/words.js";

export const falseSuccess = defineCheck({
  name: "false-success",
  summary:
    "Every attempt at a request that the call needs failed, and the reply is a success like the control's. A warning " +
    "after a 404 to a read, and in any doubt.",
  shownBy: API_FAULTS,
  find(evidence) {
    const { history, baseline } = evidence;
    const all = episodesOf(history, baseline);
    const setbacks = setbacksIn(all).map((episode) => ({ episode, told: toldIn(episode, all, history, baseline) }));
    // Where nothing shows which request is needed, the one whose failure changes the reply is, with its further pages.
    const isAnothers = ({ need, failure }: Episode): boolean =>
      need?.why === "perhaps" &&
      setbacks.some(
        ({ episode, told }) =>
          episode.failure === failure && episode.need?.endpoint !== need.endpoint && told !== "usual",
      );
    const found = setbacks.flatMap(({ episode, told }) =>
      told !== "usual" || isAnothers(episode)
        ? []
        : episode.unmet.map((need) => ({ episode, need, doubt: doubtAbout(need, episode, evidence) })),
    );
    const worst = found.find(({ doubt }) => !doubt) ?? found[0];
    if (!worst) return [];
    const { episode, need, doubt } = worst;
    const tool = named(episode.call.tool);
    return [
      {
        level: doubt ? "warning" : "error",
        cause: doubt ? `${API_CAUSE}${UNCLEAR}` : API_CAUSE,
        summary: `${tool} reports success when its API has failed${doubt ? ", which may be meant" : ""}.`,
        expected: "The reply has isError, and says what failed.",
        observed: `${failureText(episode)}, so ${need.writes ? "that was never written" : wasOverwritten(need, episode.requests) ? "the record was written back without what it had held" : "the data is missing"}. The reply is a plain success: ${quote(replyText(episode.attempt))}`,
        basis: `Practice: an agent that is told a call succeeded ${need.writes ? "does not make it again" : "takes an empty answer for the truth"}.`,
        fix: `${doubt ? `${doubt} If it is not meant, check` : "Check"} the status and the body of every answer, and look for a catch that returns a default. Answer with isError.`,
        events: proofOf(episode),
      },
    ];
  },
});

/** Why the success may be right after all. */
function doubtAbout(need: Need, episode: Episode, evidence: Evidence): string | undefined {
  const { failure, requests, attempt, unmet } = episode;
  const { needs = [] } = evidence.baseline.api ?? {};
  if (wasOverwritten(need, requests) && failure !== "404" && failure !== "no-body") return undefined;
  if (need.why === "follows")
    return 'The request may be optional: if it is not, give it a route with "effect": "write".';
  if (need.why === "perhaps" || (!need.writes && !need.writtenBack && need.shown.length === 0))
    return "Nothing shows that the call needs this request: put {{token}} in an argument that it writes, or give it a route whose data the reply shows.";
  if (need.isLate) return "The request is sent after the reply, so it may be tried again later.";
  if (need.isAside) return "The request goes to another host, and may be a report.";
  if (need.writes) return otherWayOf(episode, evidence);
  if (failure === "404") return "A 404 may mean that there is nothing.";
  if (failure === "no-body") return "An empty body may mean that there is nothing.";
  if (needs.some((one) => one.writes && !isIndirect(one)))
    return "The call's write was applied, and this data may be optional.";
  // A further page of the same list is not optional.
  const others = needs.filter((one) => one.endpoint !== need.endpoint && !unmet.includes(one));
  return others.some(({ shown }) => shown.some((value) => shows(replyText(attempt), value)))
    ? "The reply has the data of the call's other requests, and this data may be optional."
    : undefined;
}

/** How a write that the API did not get may still be made. */
function otherWayOf(
  { call, requests }: Episode,
  { history, baseline, controls: { once } }: Evidence,
): string | undefined {
  const isUsual = (endpoint: string): boolean =>
    baseline.api?.requests.some((one) => one.endpoint === endpoint) ?? false;
  if (requests.some(({ write, carries, endpoint }) => write && carries.includes(call.token) && !isUsual(endpoint)))
    return "The call's data went to another API, which may be a fallback, or only a report of the failure.";
  const isInFiles = filesAt(history, AFTER_OUTAGES)?.some(({ calls }) => calls.includes(call.n));
  const isInOwnStore =
    once &&
    observation(once, "before")?.by === "query" &&
    !eventsOf(once, "upstream").some(({ reading }) => reading) &&
    baseline.tokens.some(({ source }) => source !== API_SOURCE);
  return isInFiles || isInOwnStore ? "The target keeps the call's data itself, so it may send it later." : undefined;
}
