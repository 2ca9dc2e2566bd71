import { count, named, quote } from "../base/quote.js";
import { framesOf, replyText } from "../model/history.js";
import { WIDTH } from "../model/plan.js";
import { isJoined, sessionOf } from "../model/sessions.js";
import { overlappingCalls } from "../oracle/coverage.js";
import { defineCheck } from "./check.js";
import { adviceFor } from "./store-advice.js";

export const refusesOverlap = defineCheck({
  name: "refuses-overlap",
  summary: "Calls that work in series fail when they overlap. A warning.",
  shownBy: ["race", "two-processes", "two-sessions"],
  find({ history, baseline, states }) {
    const { served, refused } = overlappingCalls(history, baseline, states);
    const attempt = refused[0]?.attempts[0];
    // Sessions make more calls than the series did, and may come to a limit that it did not.
    const isBySessions = history.calls.some((call) => isJoined(history, sessionOf(call)));
    if (isBySessions && refused.every(({ n }) => n > WIDTH)) return [];
    // Without a series, nothing shows that any call but the first would have worked.
    if (!attempt || !(baseline.samples?.series.length || baseline.readsOnly)) return [];
    return [
      {
        level: "warning",
        cause: history.label.fault ?? "plain",
        summary: `${named(baseline.tool?.name)} works in series, and fails when calls overlap.`,
        expected: "Calls that overlap are queued, and answered as in series.",
        observed: `${refused.length} of ${count(served.length + refused.length, "call")} failed, the first with ${quote(replyText(attempt))}`,
        basis: "Practice: agents send calls in parallel, and take an error as final.",
        fix: adviceFor(baseline).refusal,
        events: framesOf(refused),
      },
    ];
  },
});
