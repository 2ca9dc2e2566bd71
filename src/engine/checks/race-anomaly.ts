import { count, quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { callsOf, framesOf } from "../model/history.js";
import type { Mismatch } from "../oracle/comparison/mismatch.js";
import { amountIn } from "../oracle/measure.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";
import { stateCause, violationFrom, violationsOfKind } from "./mismatches.js";

export const raceAnomaly = defineCheck({
  name: "race-anomaly",
  summary:
    "No serial order of the calls gives these replies and this state: of `call` and one `alongside` it, or of more " +
    "calls than there was stock for. A refusal that changes nothing is never one.",
  shownBy: ["race", "two-processes"],
  find(evidence) {
    const wording = {
      level: "error",
      cause: stateCause(evidence),
      summary: "Overlapping calls did what they do in no order.",
      basis: "Practice: agents send calls in parallel, and count on each taking effect as a whole.",
      fix: "Likely cause: a check and the write that depends on it are apart, or each tool has a lock of its own. Put both under one lock or transaction for all tools, or make the write conditional.",
    } as const;
    const excess = moreThanInSeries(evidence);
    if (excess) return [{ ...wording, ...excess }];
    const overQuota = moreThanItsQuota(evidence);
    if (overQuota)
      return violationFrom(
        [overQuota],
        wording,
        evidence.states.slice(-1).map(({ state }) => state.seq),
      );
    // A doubt that names no part is about a reply, which `ignore` does not settle.
    return violationsOfKind(evidence, "anomaly", wording).map((one) =>
      one.level === "warning" && one.parts?.length === 0
        ? {
            ...one,
            summary: "A reading is that of no order, unless one of its numbers only tells of its wait.",
            fix: `If that number is a duration or the length of a queue, accept this finding. ${wording.fix}`,
          }
        : one,
    );
  },
});

/** With one item left, two sales fit no order. */
function moreThanInSeries({
  history,
  baseline,
  coverage,
}: Evidence): Pick<Violation, "expected" | "observed" | "events"> | undefined {
  const acknowledged = callsOf(history).filter((call) =>
    call.attempts.some((attempt) => baseline.replies.accepts(call, attempt, history.dir)),
  );
  if (!baseline.runsOut || !coverage.has("overlapped") || acknowledged.length <= baseline.repeatable) return undefined;
  return {
    expected: `${count(baseline.repeatable, "call")} at most ${baseline.repeatable === 1 ? "succeeds" : "succeed"}, as in series.`,
    observed: `${acknowledged.length} were acknowledged.`,
    events: framesOf(acknowledged),
  };
}

/** With one seat left, two confirmations fit no order, though nobody is ever refused. */
function moreThanItsQuota({ history, baseline, coverage, states }: Evidence): Mismatch | undefined {
  const { quota, samples } = baseline;
  // A retry that is applied twice takes two, with no race.
  const isRace = coverage.has("overlapped") && callsOf(history).every(({ attempts }) => attempts.length === 1);
  if (!quota || !samples || !isRace || callsOf(history).length <= quota.calls) return undefined;
  const { feature, calls, most, lasts } = quota;
  const seen = Math.max(0, ...states.map(({ state }) => amountIn(samples.reader.measure(history, state), feature)));
  if (seen <= most) return undefined;
  return {
    kind: "anomaly",
    expected: `Only the first ${calls === 1 ? "call is" : `${calls} calls are`} stored with ${quote(feature.label)}, as in series.`,
    observed: `It shows ${count(seen, "time")} in ${quote(feature.place.name)}; in series, never more than ${most}.`,
    calls: callsOf(history),
    parts: [feature.place.name],
    twoReadings: !lasts,
  };
}
