import { duration } from "../base/quote.js";
import { eventsOf } from "../model/history.js";
import { defineCheck } from "./check.js";

const SLOW_MS = 3000;

export const slowStart = defineCheck({
  name: "slow-start",
  summary: "It takes more than 3 s from its start to its tool list. A warning, with the figure.",
  find({ history, controls }) {
    // Later trials start side by side, so their times say more about the machine.
    const [quickest] = history === controls.once ? eventsOf(history, "ready").toSorted((a, b) => a.ms - b.ms) : [];
    if (!quickest || quickest.ms < SLOW_MS) return [];
    return [
      {
        level: "warning",
        cause: "start",
        scope: "target",
        summary: "The target is slow to start.",
        expected: `It lists its tools within ${duration(SLOW_MS)}.`,
        observed: `It took ${duration(quickest.ms)}.`,
        basis: "Practice: hosts start all their servers at once, and give up on one that takes too long.",
        fix: "Answer the handshake first, and load models, indexes and connections on first use.",
        events: [quickest.seq],
      },
    ];
  },
});
