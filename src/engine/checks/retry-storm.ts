import { count, duration, named } from "../base/quote.js";
import { MOST_ATTEMPTS } from "../model/upstream.js";
import { type Episode, episodesOf } from "../oracle/upstream/episodes.js";
import { defineCheck } from "./check.js";
import { API_FAULTS, failureText, proofOf } from "./upstream/words.js";

/** A new connection takes about this long, so a shorter gap holds no pause. */
const NO_PAUSE_MS = 20;
/** A busy machine lengthens gaps and never shortens one, so this many are enough however long the others are. */
const MANY_SHORT_GAPS = 5;
/** Timers and clocks round. */
const EARLY_MS = 100;
/** Still retrying, after this many, when the time for an answer ran out. */
const MANY_ATTEMPTS = 8;

interface Storm {
  cause: string;
  what: string;
  observed: string;
}

export const retryStorm = defineCheck({
  name: "retry-storm",
  summary:
    "It sends a failed request again before `Retry-After`, more than once with no pause, or without end. A warning.",
  shownBy: API_FAULTS,
  find({ history, baseline }) {
    const episodes = episodesOf(history, baseline).filter(
      ({ failure, need }) => failure !== "empty" && need?.why !== "unquoted",
    );
    for (const stormIn of [withoutEnd, tooEarly, withoutPause])
      for (const episode of episodes) {
        const storm = stormIn(episode);
        if (!storm) continue;
        return [
          {
            level: "warning",
            cause: storm.cause,
            summary: `${named(episode.call.tool)} retries ${storm.what}.`,
            expected: "A few retries at most, each after a growing pause, and none before Retry-After.",
            observed: `${failureText(episode)}. ${storm.observed}`,
            basis: "Practice: retries add load to an API that is failing, and get a key blocked.",
            fix: "Limit the attempts and back off between them. Where Retry-After is longer than a client waits, answer with isError and that time.",
            events: proofOf(episode),
          },
        ];
      }
    return [];
  },
});

/** From each failed attempt to the next, in milliseconds. */
const gapsIn = ({ tries }: Episode): number[] =>
  tries.slice(1).flatMap(({ at }, index) => (tries[index]?.failure ? at - (tries[index]?.at ?? 0) : []));

function withoutEnd({ tries, attempt }: Episode): Storm | undefined {
  const failed = tries.filter(({ failure }) => failure).length;
  if (failed < (attempt.reply || attempt.cancelled ? MOST_ATTEMPTS : MANY_ATTEMPTS)) return undefined;
  return { cause: "endless", what: "without end", observed: "It had not given up by then." };
}

function tooEarly(episode: Episode): Storm | undefined {
  const wait = 1000 * (episode.tries[0]?.retryAfter ?? 0);
  const gaps = gapsIn(episode);
  if (!gaps.some((gap) => gap < wait - EARLY_MS)) return undefined;
  const observed = `It sent the request ${count(episode.tries.length, "time")} in ${duration(gaps.reduce((sum, gap) => sum + gap, 0))}.`;
  return { cause: "early", what: "before Retry-After", observed };
}

/** One retry at once is usual: for a connection that had gone stale, or with a new access token. A library may add one to each attempt. */
function withoutPause(episode: Episode): Storm | undefined {
  const gaps = gapsIn(episode);
  const short = gaps.filter((gap) => gap < NO_PAUSE_MS).sort((a, b) => a - b);
  const twiceInARow = gaps.slice(1).some((gap, at) => Math.max(gap, gaps[at] ?? 0) < NO_PAUSE_MS);
  if (!twiceInARow || (short.length <= gaps.length / 2 && short.length < MANY_SHORT_GAPS)) return undefined;
  const typical = short[Math.floor(short.length / 2)] ?? 0;
  const observed = `${count(short.length, "attempt")} came about ${duration(typical)} after the one before.`;
  return { cause: "no-pause", what: "with no pause", observed };
}
