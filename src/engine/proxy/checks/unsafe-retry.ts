import { objectOf } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { hint } from "../../model/mcp.js";
import { paramsOf } from "../../protocol/messages.js";
import {
  type Attempt,
  type ClientCheck,
  type Conduct,
  isBlindRetry,
  isFollowed,
  type Lapse,
  successions,
  wasLost,
} from "./check.js";

/** An argument by which a server can tell a retry from a new call. */
const RETRY_KEY = /idempoten|dedup|^(client|request)[_-]?(id|token)$/i;

function isUnsafe({ tools }: Conduct, attempt: Attempt): boolean {
  const tool = tools?.find(({ name }) => name === attempt.tool);
  return attempt.tool !== undefined && !hint(tool, "readOnlyHint") && !hint(tool, "idempotentHint");
}

const hasRetryKey = ({ request }: Attempt): boolean =>
  Object.keys(objectOf(paramsOf(request.message).arguments)).some((name) => RETRY_KEY.test(name));

export const unsafeRetry: ClientCheck = {
  name: "unsafe-retry",
  untested(conduct) {
    const lost = conduct.attempts.filter((attempt) => isUnsafe(conduct, attempt) && wasLost(attempt));
    if (lost.some((attempt) => isFollowed(conduct, attempt))) return undefined;
    return lost.length > 0
      ? "What the client did after the connection ended is not in this recording. Judge it together with the next one."
      : "No call to a tool that is not idempotent lost its reply. Use --fault timeout.";
  },
  find: (conduct) =>
    conduct.series.flatMap((series): Lapse[] => {
      const pair = successions(series).find(
        ([earlier, later]) => isUnsafe(conduct, earlier) && !hasRetryKey(earlier) && isBlindRetry(earlier, later),
      );
      if (!pair) return [];
      const known = conduct.tools?.some(({ name }) => name === pair[0].tool);
      const claim = known
        ? "The tool is not marked idempotent or read-only"
        : "The recording does not show whether the tool is idempotent";
      return [
        {
          level: known ? "error" : "warning",
          summary: `The client called ${named(pair[0].tool)} again after getting no answer. ${claim}, and the first call may have taken effect.`,
          fix: "Retry only tools with idempotentHint or readOnlyHint. For others, report that the outcome is unknown.",
          events: pair.map(({ id }) => id),
        },
      ];
    }),
};
