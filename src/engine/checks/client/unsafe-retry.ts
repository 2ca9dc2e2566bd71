import { canonical, type JsonObject, objectOf, sha256 } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { hint } from "../../model/mcp.js";
import type { ClientAttempt, ClientHistory } from "../../model/recording.js";
import { hasRetryKey, paramsOf, withoutRetryKey } from "../../protocol/messages.js";
import { type ClientCheck, type ClientViolation, shownIn } from "./check.js";
import { isBlindRetry, isFollowed, successions, wasLost } from "./retries.js";

function isUnsafe({ tools }: ClientHistory, attempt: ClientAttempt): boolean {
  const tool = tools?.find(({ name }) => name === attempt.tool);
  return attempt.tool !== undefined && !hint(tool, "readOnlyHint") && !hint(tool, "idempotentHint");
}

const argumentsOf = ({ request }: ClientAttempt): JsonObject => objectOf(paramsOf(request.message).arguments);
const isKeyed = (attempt: ClientAttempt): boolean => hasRetryKey(argumentsOf(attempt));

/** A new key may also mean a second order that is meant, so this is no error. */
function retriesWithNewKey(history: ClientHistory): ClientViolation[] {
  const latest = new Map<string, ClientAttempt>();
  const found = new Map<string, ClientViolation>();
  for (const later of history.attempts.filter((attempt) => isUnsafe(history, attempt) && isKeyed(attempt))) {
    const [tool, given] = [String(later.tool), argumentsOf(later)];
    const key = sha256(canonical([tool, withoutRetryKey(given)]));
    const earlier = latest.get(key);
    latest.set(key, later);
    if (
      !earlier ||
      found.has(tool) ||
      !isBlindRetry(earlier, later) ||
      canonical(argumentsOf(earlier)) === canonical(given)
    )
      continue;
    found.set(tool, {
      level: "warning",
      cause: tool,
      summary: `The client called ${named(tool)} again after getting no answer, with another idempotency key. If that was a retry, the server applies it twice.`,
      expected: "A retry has the key of the first attempt.",
      basis: "Practice: a server tells a retry by its key.",
      fix: "Make the key once, before the first attempt.",
      ...shownIn([earlier, later]),
    });
  }
  return [...found.values()];
}

export const unsafeRetry: ClientCheck = {
  name: "unsafe-retry",
  summary: "A call whose reply was lost is sent again, though its tool is not idempotent.",
  untested(history) {
    const lost = history.attempts.filter((attempt) => isUnsafe(history, attempt) && wasLost(attempt));
    if (lost.some((attempt) => isFollowed(history, attempt))) return undefined;
    return lost.length > 0
      ? "What the client did after the connection ended is not in this recording. Judge it together with the next one."
      : "No call to a tool that is not idempotent lost its reply. Use --fault timeout.";
  },
  find: (history) => [
    ...history.series.flatMap((series): ClientViolation[] => {
      const pair = successions(series).find(
        ([earlier, later]) => isUnsafe(history, earlier) && !isKeyed(earlier) && isBlindRetry(earlier, later),
      );
      if (!pair) return [];
      const known = history.tools?.some(({ name }) => name === pair[0].tool);
      const claim = known
        ? "The tool is not marked idempotent or read-only"
        : "The recording does not show whether the tool is idempotent";
      return [
        {
          level: known ? "error" : "warning",
          cause: String(pair[0].tool),
          summary: `The client called ${named(pair[0].tool)} again after getting no answer. ${claim}, and the first call may have taken effect.`,
          expected: "A call that may have taken effect is not sent again.",
          basis: "The tool's promise: only idempotentHint or readOnlyHint makes a retry safe.",
          fix: "Retry only tools with idempotentHint or readOnlyHint. For others, report that the outcome is unknown.",
          ...shownIn(pair),
        },
      ];
    }),
    ...retriesWithNewKey(history),
  ],
};
