import { duration, named, quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import {
  actionsOf,
  type Call,
  eventsOf,
  framesOf,
  type History,
  isTheTargetsDoing,
  lastReply,
  msBetween,
  observation,
  succeeded,
  wasKilledInFirstStart,
} from "../model/history.js";
import { sendsToken } from "../oracle/baseline.js";
import { observerError } from "../oracle/comparison/integrity.js";
import { isStuck } from "../oracle/fresh-calls.js";
import { defineCheck } from "./check.js";
import { deaths } from "./endings.js";
import type { Evidence } from "./evidence.js";
import { stateCause, stateFix, violationsOfKind } from "./mismatches.js";
import { adviceFor } from "./store-advice.js";
import { damageInGrowth } from "./stores/grown-store.js";
import { damageInUpgrade } from "./stores/upgraded-store.js";

type Damage = Pick<Violation, "expected" | "observed" | "events">;

/** Beside ten times the control's. A busy machine does not explain a call that takes longer. */
const SLOW_CALL_MS = 3000;

export const damagedState = defineCheck({
  name: "damaged-state",
  summary:
    "The state is unreadable, is none that the calls could have made, or keeps the target from starting again or from " +
    "taking a new call. A warning where that passes, as when a lock expires.",
  find(evidence) {
    const ofStore = [...damageInUpgrade(evidence), ...damageInGrowth(evidence)];
    if (ofStore.length > 0) return ofStore;
    const wording = {
      level: "error",
      cause: stateCause(evidence),
      summary: "The state is damaged.",
      basis: "Practice: servers are killed, disks fill and calls overlap; the data must stay whole.",
      fix: stateFix(evidence),
    } as const;
    const damage = noRestart(evidence.history) ?? brokenByControl(evidence);
    if (damage) return [{ ...wording, ...damage, extent: "stored-data" }];
    const inState = violationsOfKind(evidence, "damaged", wording);
    const stuck = inState.some(({ level }) => level === "error") ? undefined : noNewCall(evidence);
    if (stuck)
      return [
        {
          ...wording,
          ...stuck,
          summary: "The target takes no more calls.",
          fix: adviceFor(evidence.baseline).staleLock,
        },
      ];
    return [...inState, ...expiredLock(evidence, wording)];
  },
});

function noRestart(history: History): Damage | undefined {
  const [failure] = eventsOf(history, "no-start");
  const hasWritten = history.calls.length > 0 || wasKilledInFirstStart(history);
  if (!failure || !hasWritten || !(failure.usualMs !== undefined || isTheTargetsDoing(failure.reason)))
    return undefined;
  const events = [...framesOf(history.calls), failure.seq];
  const tries =
    failure.usualMs === undefined ? "" : `, in two tries, though it usually takes ${duration(failure.usualMs)}`;
  return {
    expected: "The target starts again on its own data.",
    observed: `It does not${tries}: ${failure.reason}`,
    events,
  };
}

function noNewCall({ history, baseline, states }: Evidence): Damage | undefined {
  const isSetUp = ({ role, attempts }: Call): boolean => role !== "setup" || attempts.some(succeeded);
  const call =
    history.calls.find((one) => one.fresh && isStuck(one, history, baseline, states)) ??
    history.calls.find((one) => wasKilledInFirstStart(history) && !isSetUp(one));
  const attempt = call?.attempts.at(-1);
  // A death is the crash check's.
  if (!call || !attempt || deaths(history).length > 0) return undefined;
  const since = (seq: number | undefined): string => duration(msBetween(history, call.attempts[0]?.seq, seq) ?? 0);
  const unanswered = eventsOf(history, "gave-up").find(({ seq }) => seq > attempt.seq);
  if (!attempt.reply && !unanswered) return undefined;
  const still = call.attempts.length > 1 ? `, and still does after ${since(attempt.reply?.seq)}` : "";
  return {
    expected: "A new call works, as in the control.",
    observed: unanswered
      ? `${named(call.tool)} gets no answer in ${since(unanswered.seq)}.`
      : `${named(call.tool)} fails${still}: ${quote(lastReply(call))}`,
    events: [...actionsOf(history, "kill", "signal", "cancel").map(({ seq }) => seq), ...framesOf([call])],
  };
}

/** The target came right by itself, after a time in which its client could do nothing. */
function expiredLock({ history, baseline }: Evidence, wording: Pick<Violation, "cause" | "basis">): Violation[] {
  const slow = history.calls.flatMap(({ fresh, attempts: [first] }) => {
    const ms = msBetween(history, first?.seq, first?.reply?.seq) ?? 0;
    const isSlow = fresh && ms > SLOW_CALL_MS + 10 * baseline.callMs;
    return isSlow && first?.reply ? { seq: first.reply.seq, ms, problem: "A new call had to wait" } : [];
  });
  const [wait] = [...eventsOf(history, "waited"), ...slow];
  const acts = actionsOf(history, "kill", "signal", "limit-files", "cancel").filter(
    ({ seq }) => seq < (wait?.seq ?? 0),
  );
  if (!wait || acts.length === 0) return [];
  return [
    {
      ...wording,
      level: "warning",
      cause: `${wording.cause}.for-a-while`,
      summary: "The target is of no use for a while, as if until a lock expires.",
      expected: "It works at once, as in the control.",
      observed: `${wait.problem}. It worked after ${duration(wait.ms)}.`,
      fix: adviceFor(baseline).staleLock,
      events: [...acts.slice(-1).map(({ seq }) => seq), wait.seq],
    },
  ];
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
