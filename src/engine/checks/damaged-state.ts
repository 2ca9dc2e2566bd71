import { quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { eventsOf, framesOf, type History, observation } from "../model/history.js";
import { sendsToken } from "../oracle/baseline.js";
import { observerError } from "../oracle/comparison/integrity.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";
import { stateCause, stateFix, violationsOfKind } from "./mismatches.js";

type Damage = Pick<Violation, "expected" | "observed" | "events">;

export const damagedState = defineCheck({
  name: "damaged-state",
  summary: "The state is unreadable, is none that the calls could have made, or keeps the target from starting again.",
  find(evidence) {
    const wording = {
      level: "error",
      cause: stateCause(evidence),
      summary: "The state is damaged.",
      basis: "Practice: servers are killed, disks fill and calls overlap; the data must stay whole.",
      fix: stateFix(evidence),
    } as const;
    const damage = noRestart(evidence.history) ?? brokenByControl(evidence);
    return damage ? [{ ...wording, ...damage, extent: "stored-data" }] : violationsOfKind(evidence, "damaged", wording);
  },
});

/** Only an exit counts. A port that the system has not yet freed is not the data's doing. */
function noRestart(history: History): Damage | undefined {
  const [failure] = eventsOf(history, "no-start");
  if (!failure || history.calls.length === 0 || !/^it (exited|was ended|answered)/.test(failure.reason))
    return undefined;
  if (/EADDRINUSE|Errno (98|48)/.test(failure.reason)) return undefined;
  const events = [...framesOf(history.calls), failure.seq];
  return { expected: "The target starts again on its own data.", observed: `It does not: ${failure.reason}`, events };
}

/** A control has nothing to be held against, but a reader that fails once something is stored speaks for itself. */
function brokenByControl({ history, baseline }: Evidence): Damage | undefined {
  const failedBefore = observation(history, "before")?.parts.some(({ failed }) => failed);
  if (!history.label.control || failedBefore || !baseline.isolated || !sendsToken(history)) return undefined;
  const state = eventsOf(history, "state").at(-1);
  const error = state && observerError(history, state, baseline);
  if (!state || error === undefined) return undefined;
  return {
    expected: "The state can be read, as it could before the call.",
    observed: `Reading it fails: ${quote(error)}`,
    events: [...framesOf(history.calls), state.seq],
  };
}
