// What really happened in a trial, from its history alone.

import type { Coverage, Fact } from "../model/coverage.js";
import { type Attempt, actionsOf, type Call, callsOf, eventsOf, type History, succeeded } from "../model/history.js";
import { isResponse } from "../model/mcp.js";
import { hostOf, inFlightTogether, isJoined } from "../model/sessions.js";
import { firstRequestOfTarget } from "./acts.js";
import type { AssessedState } from "./assess.js";
import type { Baseline } from "./baseline.js";
import { isAnsweredAsInSeries } from "./comparison/orders.js";
import { LEAST_SAMPLES, samplesIn } from "./leaks.js";
import { readByEachSession } from "./private-state.js";
import { ordersFor, pairOf } from "./serial-orders.js";
import { isAnsweredAsUsual, openedAfterEnd, sessionsInterleaved } from "./sessions.js";
import { storeFacts } from "./stores/facts.js";
import { apiFacts } from "./upstream/facts.js";

const PROBES = ["foreign-origin", "terminated-session", "restarted-session"];
const END = Number.POSITIVE_INFINITY;

const overlap = (a: Attempt | undefined, b: Attempt | undefined): boolean =>
  a !== undefined && b !== undefined && inFlightTogether(a, b);

/** The calls that overlapped another, by how that ended for them. */
export function overlappingCalls(
  history: History,
  baseline: Baseline,
  states: readonly AssessedState[],
): { served: Call[]; refused: Call[] } {
  const [pair, orders] = [pairOf(history), ordersFor(history, baseline)];
  const calls = [...callsOf(history), ...pair].filter(({ attempts: [first] }) => first?.reply && !first.cancelled);
  const overlapping = calls.filter((call) => calls.some((other) => overlap(call.attempts[0], other.attempts[0])));
  const isServed = (call: Call): boolean => {
    const [first] = call.attempts;
    if (!first) return false;
    // Whoever finds a lock taken for as long as we hold a call may give up.
    if (eventsOf(history, "paused").length > 0) return true;
    if (orders) return isAnsweredAsInSeries(history, orders, call);
    if (succeeded(first) && states[0]?.assessment.applied.includes(call)) return true;
    return isAnsweredAsUsual(call, history, baseline);
  };
  return { served: overlapping.filter(isServed), refused: overlapping.filter((call) => !isServed(call)) };
}

/** Whether the files had begun to change when the kill came, and the call was never answered. */
function killedInWrite(history: History, baseline: Baseline): boolean {
  // A write that is one append has no inside, and one that follows the reply has no reply to wait for.
  const [only, ...others] = baseline.changedFiles;
  const hasInside = !(only?.appended && others.length === 0) && baseline.storeLagMs === 0;
  return actionsOf(history, "kill").some((kill) => {
    if (eventsOf(history, "paused").some(({ seq }) => seq < kill.seq)) return true;
    const attempt = callsOf(history)
      .flatMap(({ attempts }) => attempts)
      .findLast(({ session, seq }) => session === kill.session && seq < kill.seq);
    const changed = eventsOf(history, "change").some(({ session }) => session === kill.session);
    return changed && (!hasInside || !attempt?.reply);
  });
}

export function coverageOf(history: History, baseline: Baseline, states: readonly AssessedState[]): Coverage {
  const calls = [...callsOf(history), ...pairOf(history)];
  const attempts = calls.flatMap((call) => call.attempts.map((attempt) => ({ ...attempt, call, attempt })));
  const acknowledged = ({ call, attempt }: (typeof attempts)[number]): boolean =>
    baseline.replies.acknowledges(call, attempt, history.dir);
  const received = eventsOf(history, "received");
  const responses = received.filter(({ message }) => isResponse(message));
  const wasAlive = (act: { session: number; seq: number }): boolean =>
    !eventsOf(history, "exit").some(({ session, seq }) => session === act.session && seq < act.seq);
  const inFlightAt = (act: { session: number; seq: number }): boolean =>
    attempts.some(
      ({ session, seq, reply }) => session === act.session && seq < act.seq && (reply?.seq ?? END) > act.seq,
    );
  const left = (detail: string): boolean =>
    actionsOf(history, "leave").some((act) => act.detail === detail && wasAlive(act));
  const { served } = overlappingCalls(history, baseline, states);
  // A call that writes after its reply is still at work when it is held there, and the next one is sent.
  const held = eventsOf(history, "paused").flatMap(({ seq }) => {
    const inOrder = attempts.toSorted((a, b) => a.seq - b.seq);
    const [a, b] = [inOrder.findLast((one) => one.seq < seq), inOrder.find((one) => one.seq > seq)];
    return a?.reply && b?.reply && b.seq === seq + 1 ? { a, b } : [];
  });
  const together = (apart: (a: Attempt, b: Attempt) => boolean): boolean =>
    held.some(({ a, b }) => apart(a, b)) ||
    served.some(({ attempts: [a] }) => served.some(({ attempts: [b] }) => a && b && overlap(a, b) && apart(a, b)));

  const [freeze, thaw] = [actionsOf(history, "freeze")[0], actionsOf(history, "thaw")[0]];
  const [limit] = actionsOf(history, "limit-files");
  const limited = attempts.find(({ seq }) => seq > (limit?.seq ?? END));
  const acts = [
    ...actionsOf(history, "cancel", "thaw", "cut-stream", "resume-reading"),
    ...eventsOf(history, "garbage"),
  ];
  const lastAct = Math.max(0, ...acts.map(({ seq }) => seq), ...attempts.map(({ seq }) => seq));
  const readings = states.filter(({ assessment }) => !assessment.unsure).map(({ state }) => state.after);
  // A fresh call and a retry may follow the restart, and are read in their turn.
  const lastNewCall = Math.max(0, ...calls.map((call) => (call.fresh ? 0 : (call.attempts[0]?.seq ?? 0))));
  const starts = eventsOf(history, "ready").filter(
    ({ session, seq }) => seq > lastNewCall && !isJoined(history, session),
  );

  const facts: Record<Fact, boolean> = {
    "reply-dropped": received.some(({ dropped }) => dropped),
    retried: calls.some((call) => call.attempts.slice(1).some(({ reply }) => reply)),
    "sent-while-frozen": attempts.some(({ seq }) => seq > (freeze?.seq ?? END) && seq < (thaw?.seq ?? 0)),
    "cancelled-in-flight": actionsOf(history, "cancel").some(inFlightAt),
    overlapped: together(() => true),
    "overlapped-across-processes": together((a, b) => hostOf(history, a.session) !== hostOf(history, b.session)),
    "killed-in-flight": actionsOf(history, "kill").some(inFlightAt),
    "killed-in-write": killedInWrite(history, baseline),
    "killed-after-reply": actionsOf(history, "kill").some(({ seq }) => {
      const last = attempts.findLast((one) => one.seq < seq);
      return last !== undefined && (last.reply?.seq ?? END) < seq && acknowledged(last);
    }),
    // One that was acknowledged all the same shows as a loss.
    "write-failed":
      limited !== undefined &&
      (!acknowledged(limited) ||
        states.some(({ assessment }) => assessment.mismatches.some(({ kind }) => kind === "lost"))),
    "input-closed": left("closed stdin"),
    "pipes-closed": left("closed all three pipes"),
    signalled: actionsOf(history, "signal").some(wasAlive),
    "signalled-midway": actionsOf(history, "signal").some(({ seq }) => history.events[seq - 2]?.kind === "paused"),
    "garbage-sent": eventsOf(history, "garbage").length > 0,
    "writes-split": actionsOf(history, "split-writes").length > 0,
    "reading-paused": actionsOf(history, "stop-reading").length > 0,
    "request-ignored": firstRequestOfTarget(history) !== undefined,
    "mutated-call-answered": attempts.some(({ call, reply }) => call.mutation && reply),
    "awkward-call-answered": attempts.some(({ call, reply }) => call.text !== call.token && reply),
    ...storeFacts(history, baseline),
    ...apiFacts(history, baseline),
    "memory-sampled": eventsOf(history, "memory").length > 0,
    "resources-counted": samplesIn(history).filter((one) => one.descriptors !== undefined).length >= LEAST_SAMPLES,
    "sessions-interleaved": sessionsInterleaved(history),
    "session-after-end": openedAfterEnd(history).length > 0,
    "read-by-each-session": readByEachSession(history, baseline),
    "stream-cut": actionsOf(history, "cut-stream").length > 0,
    probed: eventsOf(history, "http").some(({ purpose }) => PROBES.includes(purpose)),
    "served-afterwards": responses.some(({ seq }) => seq > lastAct),
    "state-read": baseline.visible && readings.some((after) => after >= lastAct),
    "state-read-after-restart": baseline.visible && readings.some((after) => starts.some(({ seq }) => seq <= after)),
  };
  return new Set((Object.keys(facts) as Fact[]).filter((fact) => facts[fact]));
}
