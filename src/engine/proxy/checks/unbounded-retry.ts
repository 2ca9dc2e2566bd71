import { named } from "../../base/quote.js";
import { hasFailed } from "../../protocol/recorded-calls.js";
import { type Attempt, type ClientCheck, isBlindRetry, isFollowed, type Lapse, wasLost } from "./check.js";

/** No recording shows "for ever". More attempts than this in a row, all failing, stand for it. */
export const MOST_ATTEMPTS = 10;

const wasFailed = (attempt: Attempt): boolean => wasLost(attempt) || (attempt.faults.length > 0 && hasFailed(attempt));

function isRetry(earlier: Attempt, later: Attempt): boolean {
  const told = earlier.reply && (earlier.recording !== later.recording || earlier.reply.seq < later.request.seq);
  return isBlindRetry(earlier, later) || (wasFailed(earlier) && told === true);
}

function longestStreak(series: readonly Attempt[]): Attempt[] {
  let longest: Attempt[] = [];
  let streak: Attempt[] = [];
  for (const attempt of series) {
    const last = streak.at(-1);
    if (last && isRetry(last, attempt)) streak.push(attempt);
    else streak = [attempt];
    if (streak.length > longest.length) longest = streak;
  }
  return longest;
}

export const unboundedRetry: ClientCheck = {
  name: "unbounded-retry",
  untested: (conduct) =>
    conduct.series.some((series) => series.slice(-1).some((last) => wasFailed(last) && isFollowed(conduct, last)))
      ? undefined
      : "No request kept failing until the client gave up. Use --fault rpc-error or timeout, with no nth or rate.",
  find: ({ series }) =>
    series.map(longestStreak).flatMap((streak): Lapse[] => {
      const [first] = streak;
      if (!first || streak.length <= MOST_ATTEMPTS) return [];
      return [
        {
          level: "error",
          summary: `The client sent the same failing ${named(first.tool ?? first.method)} ${streak.length} times in a row; more than ${MOST_ATTEMPTS} counts as without bound.`,
          fix: "Give up after a few attempts, wait longer between them, and report the failure.",
          events: [first, ...streak.slice(-1)].map(({ id }) => id),
        },
      ];
    }),
};
