// The coverage of a damaged, an upgraded and a grown store.
import type { Fact } from "../../model/coverage.js";
import { callsOf, eventsOf, type History, observation } from "../../model/history.js";
import type { Baseline } from "../baseline.js";
import { episodesOf, wasMet } from "./damage.js";
import { GROWN, GROWN_RESTARTED, hasGrown, hasReadLargeText } from "./large-state.js";
import { hasOldData, shortfallIn, upgradeOf } from "./upgrade.js";

type StoreFact = Extract<Fact, `${"store-damaged" | "damaged-store" | "old-data" | "grown" | "large-text"}${string}`>;

/** Whether this reading was taken in a session that began after event number `seq`. */
const followsStart = (history: History, state: { after: number } | undefined, seq: number): boolean =>
  eventsOf(history, "ready").some((ready) => ready.seq > seq && ready.seq <= (state?.after ?? 0));

function usedOldData(history: History, baseline: Baseline): boolean {
  const upgrade = upgradeOf(history);
  if (!upgrade) return false;
  const { write, readings } = upgrade;
  // A trial ends at the first reading that falls short, which itself shows that the data was used.
  if (readings.some((state) => shortfallIn(history, upgrade, state, baseline))) return true;
  const answered = write?.attempts[0]?.reply?.seq;
  return baseline.works && answered !== undefined && followsStart(history, readings.at(-1), answered);
}

export function storeFacts(history: History, baseline: Baseline): Record<StoreFact, boolean> {
  const episodes = episodesOf(history);
  const lastCall = callsOf(history).at(-1)?.attempts[0]?.seq ?? 0;
  const grown = observation(history, GROWN);
  const isReadAgain = followsStart(history, observation(history, GROWN_RESTARTED), lastCall);
  return {
    "store-damaged": episodes.some(({ damage }) => damage.sizes[0] !== damage.sizes[1]),
    "damaged-store-used": episodes.length > 0 && episodes.every(wasMet),
    "old-data-shown": hasOldData(history, baseline),
    "old-data-used": usedOldData(history, baseline),
    "grown-past-a-page": hasGrown(history, baseline),
    "large-text-read": hasReadLargeText(history),
    "grown-state-read": (grown?.after ?? 0) > lastCall && (isReadAgain || !baseline.durability?.durable),
  };
}
