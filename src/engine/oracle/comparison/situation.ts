import {
  actionsOf,
  type Call,
  callsOf,
  eventsOf,
  type History,
  type Observation,
  succeeded,
} from "../../model/history.js";
import type { Baseline } from "../baseline.js";
import type { Measure } from "../measure.js";
import type { CallOutcome } from "../replies.js";

/** A state and the calls that led to it. */
export interface Situation extends Record<Exclude<CallOutcome, "unsent">, Call[]> {
  baseline: Baseline;
  measure: Measure;
  /** In the order of sending. */
  calls: Call[];
  /** The acknowledged calls that had reached the files before the fault. */
  stored: Call[];
  /** How often a call had been sent. */
  attemptsOf(call: Call): number;
  /** The state just before a call was first sent, unless `other` has been sent since. */
  measureBefore(call: Call, other: Call): Measure | undefined;
  /** A process has ended since the first call. */
  restarted: boolean;
  /** One was killed, or its files were limited. */
  forced: boolean;
}

/** Whether `a` was answered before `b` was sent, so that no legal order has them the other way round. */
export function precedes(a: Call, b: Call): boolean {
  return a.attempts.every(({ reply }) => reply && reply.seq < (b.attempts[0]?.seq ?? 0));
}

export function situationOf(history: History, state: Observation, baseline: Baseline, measure: Measure): Situation {
  const outcome = (call: Call, after: number = state.after): CallOutcome =>
    baseline.replies.outcomeOf(call, history.dir, after);
  const calls = callsOf(history).filter((call) => outcome(call) !== "unsent");
  // A retry that is told "sold out" was done before, unless other calls have taken all that there was.
  const isOversold = calls.filter((call) => outcome(call) === "acknowledged").length > baseline.repeatable;
  const mayBeTooLate = (call: Call): boolean => baseline.runsOut && isOversold && !call.attempts.some(succeeded);
  const having = (wanted: CallOutcome): Call[] =>
    calls.filter(
      (call) => wanted === (outcome(call) === "acknowledged" && mayBeTooLate(call) ? "unknown" : outcome(call)),
    );
  const storedAt = eventsOf(history, "stored")[0]?.seq ?? 0;
  const began = calls[0]?.attempts[0]?.seq ?? 0;
  return {
    baseline,
    measure,
    calls,
    acknowledged: having("acknowledged"),
    refused: having("refused"),
    unknown: having("unknown"),
    stored: calls.filter((call) => outcome(call, storedAt) === "acknowledged"),
    attemptsOf: ({ attempts }) => attempts.filter(({ seq }) => seq <= state.after).length,
    measureBefore(call, { attempts }) {
      const earlier = eventsOf(history, "state").findLast(({ seq }) => seq < (call.attempts[0]?.seq ?? 0));
      const isSentSince = attempts.some(({ seq }) => seq > (earlier?.after ?? 0) && seq <= state.after);
      return earlier && !isSentSince ? baseline.samples?.reader.measure(history, earlier) : undefined;
    },
    restarted: eventsOf(history, "exit").some(({ seq }) => seq > began && seq <= state.after),
    forced: actionsOf(history, "kill", "signal", "limit-files").some(({ seq }) => seq <= state.after),
  };
}
