import { quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { eventsOf, framesOf, type History, observation } from "../model/history.js";
import { CORRUPT } from "../oracle/reading.js";
import { defineCheck } from "./check.js";
import { firstDeviation, stateCause, stateFix } from "./deviations.js";

type Damage = Pick<Violation, "expected" | "observed" | "events">;

export const damagedState = defineCheck({
  name: "damaged-state",
  summary: "The state is unreadable, is none that the calls could have made, or keeps the target from starting again.",
  find(evidence) {
    const { history } = evidence;
    const damage = firstDeviation(evidence, "damaged") ?? noRestart(history) ?? brokenByControl(history);
    if (!damage) return [];
    const basis = "Practice: servers are killed, disks fill and calls overlap; the data must stay whole.";
    return [
      {
        ...damage,
        level: "error",
        cause: stateCause(evidence),
        summary: "The state is damaged.",
        basis,
        fix: stateFix(evidence),
      },
    ];
  },
});

/** Only an exit counts, and not one over a lock or a port: those may pass with time. */
function noRestart(history: History): Damage | undefined {
  const [failure] = eventsOf(history, "no-start");
  if (!failure || history.calls.length === 0 || !/^it (exited|was ended|answered)/.test(failure.reason))
    return undefined;
  if (/\block(ed|file)?\b|EADDRINUSE|already (running|in use)/i.test(failure.reason)) return undefined;
  if (history.label.control && !CORRUPT.test(failure.reason)) return undefined;
  const events = [...framesOf(history.calls), failure.seq];
  return { expected: "The target starts again on its own data.", observed: `It does not: ${failure.reason}`, events };
}

/** A control has nothing to be held against, but a parse error that was not there before speaks for itself. */
function brokenByControl(history: History): Damage | undefined {
  const corrupt = (state: ReturnType<typeof observation>): string | undefined =>
    state?.parts.find(({ failed, text }) => failed && CORRUPT.test(text) && !/ENOENT|no such/i.test(text))?.text;
  const state = eventsOf(history, "state").find(corrupt);
  if (!history.label.control || !state || observation(history, "before")?.parts.some(({ failed }) => failed))
    return undefined;
  const events = [...framesOf(history.calls), state.seq];
  return {
    expected: "The state can be read, as it could before the call.",
    observed: `Reading it fails: ${quote(corrupt(state) ?? "")}`,
    events,
  };
}
