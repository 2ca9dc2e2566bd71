// For `duplicate-effect`: a write that the target itself sent again, where the API had applied it.
import { objectOf, parseJson } from "../../base/json.js";
import { count, named } from "../../base/quote.js";
import { holdsToken } from "../../base/tokens.js";
import { UNCLEAR, type Violation } from "../../model/finding.js";
import { isRetryOf } from "../../model/upstream.js";
import { episodesOf } from "../../oracle/upstream/episodes.js";
import { isIndirect, type Need } from "../../oracle/upstream/needs.js";
import type { Request } from "../../oracle/upstream/requests.js";
import { looksGenerated } from "../../secrets/values.js";
import type { Evidence } from "../evidence.js";
import { API_CAUSE, failureText, proofOf, shownRequest } from "./words.js";
import { hasSameKey, promiseOfWrite } from "./writes.js";

const appliedIn = (requests: readonly Request[], endpoint: string | undefined): Request[] =>
  requests.filter((one) => one.endpoint === endpoint && one.write === "applied" && one.effect === "write");

export function resentWrite(evidence: Evidence): Violation[] {
  const { history, baseline } = evidence;
  const { needs = [], requests: usual = [] } = baseline.api ?? {};
  const found = episodesOf(history, baseline).flatMap((episode) =>
    needs.flatMap((need) => {
      const { failure, requests } = episode;
      const applied = appliedIn(requests, need.endpoint);
      // A target may undo its first try before it begins again.
      const undone =
        requests.filter(({ method, write }) => method === "DELETE" && write).length -
        usual.filter(({ method }) => method === "DELETE").length;
      const more = applied.length - appliedIn(usual, need.endpoint).length - Math.max(0, undone);
      const [copies] = applied
        .map((first) => applied.filter((one) => isRetryOf(first, one, need)))
        .filter(({ length }) => length > 1);
      const isResent = failure && failure !== "empty" && !isIndirect(need) && more > 0;
      return isResent && copies ? { episode, copies, times: more + 1, doubt: doubtAbout(need, copies) } : [];
    }),
  );
  const worst = found.find(({ doubt }) => !doubt) ?? found[0];
  if (!worst) return [];
  const { episode, copies, times, doubt } = worst;
  const promise = promiseOfWrite(copies, evidence);
  const [first] = copies;
  const wasUnclear = first?.failure !== undefined;
  const unsaid =
    !promise &&
    'Nothing says that the call writes: if it does, give the tool readOnlyHint: false, or the scenario "retrySafe": true.';
  return [
    {
      level: doubt || unsaid ? "warning" : "error",
      cause: doubt ? `${API_CAUSE}${UNCLEAR}` : API_CAUSE,
      summary: `${named(episode.call.tool)} sends a write again ${wasUnclear ? "when it cannot know whether the first was applied" : "that had been applied"}.`,
      expected: "One call is applied once.",
      observed: `${failureText(episode)}. The target sent ${wasUnclear || !first ? "it" : shownRequest(first)} again, not under the same idempotency key, and it was applied ${count(times, "time")}.`,
      basis: promise ?? "Practice: after a reset, a timeout or a 504, the API may have done the work.",
      fix: [
        wasUnclear
          ? "Send one idempotency key with every attempt, or do not retry the write: answer with isError, and say that it may have been applied."
          : "Retry only the request that failed, and not the steps before it.",
        doubt || unsaid,
        (doubt || unsaid) &&
          'If the API takes a repeat for the first, give the request a route with "effect": "idempotent"; for a search, "read".',
      ]
        .filter(Boolean)
        .join(" "),
      events: [...proofOf(episode), ...copies.slice(0, 5).map(({ seq }) => seq)],
    },
  ];
}

function doubtAbout(need: Need, [first, second]: readonly Request[]): string | undefined {
  if (!first || !second) return undefined;
  if (first.effectIsPlanned) return undefined;
  if (first.method === "PATCH") return "A PATCH that only sets values is safe to repeat.";
  if (need.isAside || need.why === "perhaps" || need.why === "follows")
    return "Nothing shows that this request makes a record.";
  if (hasSameKey(first, second))
    return "The attempts have one idempotency key and differ in what they send, which an API may refuse, or apply again.";
  const partsOf = ({ headers, body }: Request): Record<string, unknown> => ({
    ...objectOf(parseJson(body)),
    ...headers,
  });
  const [usual, again] = [partsOf(need.request), partsOf(second)];
  const [key] =
    Object.entries(partsOf(first)).find(([name, value]) => {
      const isRandom =
        typeof value === "string" && /^[\w-]{16,}$/.test(value) && looksGenerated(value) && !holdsToken(value);
      return isRandom && value === again[name] && value !== usual[name];
    }) ?? [];
  return key && `Each attempt has the same ${named(key)}, which this API may take as a key.`;
}
