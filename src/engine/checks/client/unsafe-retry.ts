import { objectOf } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { hint } from "../../model/mcp.js";
import type { ClientAttempt, ClientHistory } from "../../model/recording.js";
import { paramsOf } from "../../protocol/messages.js";
import { type ClientCheck, type ClientViolation, shownIn } from "./check.js";
import { isBlindRetry, isFollowed, successions, wasLost } from "./retries.js";

/** An argument by which a server can tell a retry from a new call. */
const RETRY_KEY = /idempoten|dedup|^(client|request)[_-]?(id|token)$/i;

function isUnsafe({ tools }: ClientHistory, attempt: ClientAttempt): boolean {
  const tool = tools?.find(({ name }) => name === attempt.tool);
  return attempt.tool !== undefined && !hint(tool, "readOnlyHint") && !hint(tool, "idempotentHint");
}

const hasRetryKey = ({ request }: ClientAttempt): boolean =>
  Object.keys(objectOf(paramsOf(request.message).arguments)).some((name) => RETRY_KEY.test(name));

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
  find: (history) =>
    history.series.flatMap((series): ClientViolation[] => {
      const pair = successions(series).find(
        ([earlier, later]) => isUnsafe(history, earlier) && !hasRetryKey(earlier) && isBlindRetry(earlier, later),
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
};
