import { quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { callsOf, framesOf, replyText, succeeded } from "../model/history.js";
import { isBookkeeping } from "../oracle/features.js";
import { afterOneCall, FAILED } from "../oracle/reading.js";
import { defineCheck } from "./check.js";
import { firstDeviation } from "./deviations.js";
import type { Evidence } from "./evidence.js";

export const failedButApplied = defineCheck({
  name: "failed-but-applied",
  summary: "The reply said error, and the call took effect. A warning.",
  find(evidence) {
    const deviation = firstDeviation(evidence, "appliedThoughRefused") ?? inFailedControl(evidence);
    if (!deviation) return [];
    return [
      {
        ...deviation,
        level: "warning",
        cause: evidence.history.label.fault ?? "plain",
        summary: "A call was answered with an error, and took effect.",
        basis: "Practice: an agent that is told a call failed makes it again, or works on as if it had not happened.",
        fix: "Validate and build the reply before the write, or undo the write when a later step fails.",
      },
    ];
  },
});

function inFailedControl({
  history,
  baseline,
  controls,
}: Evidence): Pick<Violation, "expected" | "observed" | "events"> | undefined {
  const attempt = callsOf(history)[0]?.attempts[0];
  const after = afterOneCall(history);
  if (history !== controls.once || !attempt?.reply || succeeded(attempt) || !after) return undefined;
  // An empty store that the call made before it failed is no effect; something gone, or of the call's own, is.
  const telling = [...baseline.change].some(
    ([feature, value]) =>
      feature !== FAILED &&
      !isBookkeeping(feature) &&
      (value < 0 || feature.startsWith("#") || baseline.planned.has(feature)),
  );
  if (baseline.by !== "token" && !telling) return undefined;
  return {
    expected: "A call that is answered with an error changes nothing.",
    observed: `The reply was ${quote(replyText(attempt))}, and the state has changed.`,
    events: [...framesOf(callsOf(history)), after.seq],
  };
}
