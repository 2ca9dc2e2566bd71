// For `duplicate-effect`: a POST that was taken for a read by its path, where the call is said to write and nothing else does.
import { named, visible } from "../../base/quote.js";
import { UNCLEAR, type Violation } from "../../model/finding.js";
import { hint } from "../../model/mcp.js";
import { urlPatternOf } from "../../oracle/upstream/advice.js";
import { episodesOf, isUnclear } from "../../oracle/upstream/episodes.js";
import { isIndirect, type Need } from "../../oracle/upstream/needs.js";
import { verbOf } from "../../plan/draft/names.js";
import { asksForAccessToken, requestOf } from "../../upstream/request.js";
import type { Evidence } from "../evidence.js";
import { API_CAUSE, failureText, proofOf } from "./words.js";
import { hasSameKey, promiseOfWrite } from "./writes.js";

function isReadByItsName(need: Need | undefined): boolean {
  if (!need || isIndirect(need)) return false;
  const { method, effect, effectIsPlanned } = need.request;
  if (method !== "POST" || effect !== "read" || effectIsPlanned) return false;
  const request = requestOf(need.request);
  return !request.graphql && !asksForAccessToken(request);
}

export function resentSearch(evidence: Evidence): Violation[] {
  const { history, baseline } = evidence;
  const { tool, api } = baseline;
  if (!tool || hint(tool, "readOnlyHint") || api?.needs.some(({ writes, isAside }) => writes && !isAside)) return [];
  const isNamedSo = (verbOf(tool.name) ?? "reads") !== "reads";
  const basis = promiseOfWrite([], evidence) ?? (isNamedSo && "Practice: a tool with such a name writes.");
  if (!basis) return [];
  const episode = episodesOf(history, baseline).find((one) => {
    const [first, second] = one.tries;
    return isUnclear(one) && first && second && isReadByItsName(one.need) && !hasSameKey(first, second);
  });
  if (!episode?.need) return [];
  const route = { method: "POST", url: urlPatternOf(episode.need), effect: "write" };
  return [
    {
      level: "warning",
      cause: `${API_CAUSE}${UNCLEAR}`,
      summary: `${named(tool.name)} sends a POST again, which may be its write.`,
      expected: "One call is applied once.",
      observed: `${failureText(episode)}. The target sent it again, with no idempotency key. By its name it is a search, but no other request of the call writes.`,
      basis,
      fix: `If it writes, add to upstream.routes: ${visible(JSON.stringify(route))}. If not, the same with "effect": "read".`,
      events: proofOf(episode),
    },
  ];
}
