import { duration } from "../base/quote.js";
import { type EventOf, eventsOf } from "../model/history.js";
import { SLOW_START_MS } from "../model/plan.js";
import { defineCheck } from "./check.js";

const ownMs = ({ ms, busyMs = 0 }: EventOf<"ready">): number => ms - busyMs;

export const slowStart = defineCheck({
  name: "slow-start",
  summary:
    "It takes more than 3 s (`limits.slowStartMs`) from its start to its tool list, less the time that it waited for a core. A warning, with the figure.",
  find({ history, controls }) {
    // Later trials start side by side, so their times say more about the machine.
    const [quickest] =
      history === controls.once ? eventsOf(history, "ready").toSorted((a, b) => ownMs(a) - ownMs(b)) : [];
    if (!quickest) return [];
    const { limitMs = SLOW_START_MS, busyMs = 0 } = quickest;
    if (ownMs(quickest) < limitMs) return [];
    const busy = busyMs >= 100 ? `, and ${duration(busyMs)} more because the machine was busy` : "";
    return [
      {
        level: "warning",
        cause: "start",
        scope: "target",
        summary: "The target is slow to start.",
        expected: `It lists its tools within ${duration(limitMs)}.`,
        observed: `It took ${duration(ownMs(quickest))}${busy}.`,
        basis: "Practice: hosts start all their servers at once, and give up on one that takes too long.",
        fix: "Answer the handshake first, and load models, indexes and connections on first use. Or raise limits.slowStartMs.",
        events: [quickest.seq],
      },
    ];
  },
});
