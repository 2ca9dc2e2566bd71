// What the five faults of an API share: each failure hits each request that the call needs, once and then for good.
import { isContainer, parseJson, stringifyJson } from "../../base/json.js";
import { until } from "../../base/wait.js";
import { succeeded } from "../../model/history.js";
import { type FailureName, MOST_ATTEMPTS } from "../../model/upstream.js";
import {
  AFTER_OUTAGES,
  carriesMarker,
  type Episode,
  episodesOf,
  isUnclear,
  setbacksIn,
  toldIn,
} from "../../oracle/upstream/episodes.js";
import type { Need } from "../../oracle/upstream/needs.js";
import type { Trial } from "../../trial/trial.js";
import { withEmptyLists } from "../../upstream/answers/answer.js";
import type { Fault } from "../fault.js";
import { ApiCaller, MOST_PER_FAILURE } from "./caller.js";

/** A call that needs more requests than this is not tested. */
export const MOST_NEEDS = 12;

export interface Outage {
  /** The first attempt fails, and a retry is served. */
  once?: FailureName;
  /** Every attempt fails. After `once`, only where that can differ: if the target retried, or this is another failure. */
  forGood: FailureName;
  /** The target may rightly stay away long after it, so its process is not called again. */
  lasts?: boolean;
}

/** For each request: two for each outage, and two to compare with. */
const mostFailures = (outages: number): number => MOST_NEEDS * (2 * outages + 2);

export function failingApi(
  outages: readonly Outage[],
): Pick<Fault, "needs" | "byDefault" | "requires" | "sends" | "setups" | "run"> {
  return {
    needs: ["upstream"],
    byDefault: "always",
    requires: ["api-failed", "api-used-again"],
    sends: () => mostFailures(outages.length) * MOST_PER_FAILURE.calls,
    setups: 1 + mostFailures(outages.length) * MOST_PER_FAILURE.starts,
    run: (trial) => failEach(trial, outages),
  };
}

async function failEach(trial: Trial, outages: readonly Outage[]): Promise<void> {
  const caller = new ApiCaller(trial);
  trial.reader.changedFiles();
  const compared = new Set<string>();
  /** Those that a process sends only in its first call, such as for an access token. */
  const unsent = new Set<Need>();
  const fail = async (
    need: Need,
    failure: FailureName,
    most: number,
    lasts: boolean = false,
  ): Promise<Episode | undefined> => {
    const episode = unsent.has(need) ? undefined : await caller.callFailing(need, failure, most);
    if (!episode) return void unsent.add(need);
    if (lasts) caller.retire();
    await caller.recover();
    const contrast = contrastTo(episode, trial);
    const key = `${contrast} ${need.endpoint} ${need.nth}`;
    if (contrast && !compared.has(key) && compared.add(key))
      await fail(need, contrast, MOST_ATTEMPTS, contrast === "empty");
    return episode;
  };

  const again: Array<{ need: Need; outage: Outage }> = [];
  for (const outage of outages) {
    const { hangs } = caller;
    for (const need of caller.api.needs) {
      // The other requests would only hang too, and each hang takes the whole limit.
      if (caller.hangs > hangs) break;
      // One plain error shows whether the reply depends on it.
      if (need.why === "unquoted" && outage.once !== "500") continue;
      const episode = outage.once && (await fail(need, outage.once, 1));
      const mayDiffer =
        episode &&
        (episode.tries.length > 1 || (outage.forGood !== outage.once && need.writes && succeeded(episode.attempt)));
      if (!outage.once || mayDiffer) again.push({ need, outage });
    }
  }
  for (const { need, outage } of again)
    if (caller.hangs === 0) await fail(need, outage.forGood, MOST_ATTEMPTS, outage.lasts);
  await awaitQueuedWrites(trial);
  trial.noteFiles(AFTER_OUTAGES, []);
  await caller.end();
}

/**
 * A reply that is neither an error nor the usual one is held against the reply to a plainer case: lists that really are
 * empty, or a write that clearly was not applied.
 */
function contrastTo(episode: Episode, { history, baseline }: Trial): FailureName | undefined {
  const { need } = episode;
  if (!need || setbacksIn([episode]).length === 0 || carriesMarker(episode)) return undefined;
  if (toldIn(episode, episodesOf(history, baseline), history, baseline) !== "other") return undefined;
  if (need.writes) return isUnclear(episode) ? "refused" : undefined;
  const answer = parseJson(need.request.answer ?? "");
  return isContainer(answer) && stringifyJson(withEmptyLists(answer)) !== stringifyJson(answer) ? "empty" : undefined;
}

/** A target that answers "ok" may have queued the write. */
async function awaitQueuedWrites(trial: Trial): Promise<void> {
  const { history, baseline, context, session } = trial;
  const isAllWritten = (): boolean =>
    setbacksIn(episodesOf(history, baseline)).every(
      (one) => !succeeded(one.attempt) || carriesMarker(one) || !one.unmet.some(({ writes }) => writes),
    );
  const ms = [...context.waits.settleMs, ...context.waits.lockMs.slice(0, 1)].reduce((sum, one) => sum + one, 0);
  if (!session.over) await trial.whileIdle(until(isAllWritten, ms, trial.signal));
}
