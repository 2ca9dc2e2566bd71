import { named } from "../../base/quote.js";
import type { ClientAttempt } from "../../model/recording.js";
import { hasFailed } from "../../protocol/recorded-calls.js";
import { type ClientCheck, type ClientViolation, shownIn } from "./check.js";
import { isBlindRetry, isFollowed, wasLost } from "./retries.js";

/** No recording shows "for ever". More attempts than this in a row, all failing, stand for it. */
const MOST_ATTEMPTS = 10;

const wasFailed = (attempt: ClientAttempt): boolean =>
  wasLost(attempt) || (attempt.faults.length > 0 && hasFailed(attempt));

function isRetry(earlier: ClientAttempt, later: ClientAttempt): boolean {
  const told = earlier.reply && (earlier.recording !== later.recording || earlier.reply.seq < later.request.seq);
  return isBlindRetry(earlier, later) || (wasFailed(earlier) && told === true);
}

function longestStreak(series: readonly ClientAttempt[]): ClientAttempt[] {
  let longest: ClientAttempt[] = [];
  let streak: ClientAttempt[] = [];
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
  summary: "A failing request is sent again without end.",
  untested: (history) =>
    history.series.some((series) => series.slice(-1).some((last) => wasFailed(last) && isFollowed(history, last)))
      ? undefined
      : "No request kept failing until the client gave up. Use --fault rpc-error or timeout, with no nth or rate.",
  find: ({ series }) =>
    series.map(longestStreak).flatMap((streak): ClientViolation[] => {
      const [first] = streak;
      if (!first || streak.length <= MOST_ATTEMPTS) return [];
      return [
        {
          level: "error",
          cause: first.tool ?? first.method,
          summary: `The client sent the same failing ${named(first.tool ?? first.method)} ${streak.length} times in a row; more than ${MOST_ATTEMPTS} counts as without bound.`,
          expected: `A failing request is sent at most ${MOST_ATTEMPTS} times in a row.`,
          basis: "Practice: retries without bound keep a failing server down.",
          fix: "Give up after a few attempts, wait longer between them, and report the failure.",
          ...shownIn([first, ...streak.slice(-1)]),
        },
      ];
    }),
};
