import { quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import {
  type Call,
  callsOf,
  type EventOf,
  eventsOf,
  framesOf,
  type History,
  replyText,
  succeeded,
} from "../model/history.js";
import { stateHolds, textHolds } from "../oracle/contains.js";
import { afterOneCall } from "../oracle/reading.js";
import { accepted, standingOf } from "../oracle/standing.js";
import { usesSlot } from "../plan/placeholders.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";

export const expectation = defineCheck({
  name: "expectation",
  summary: "`expect.succeeds`, `expect.replyContains` or `expect.stateContains` does not hold.",
  find: (evidence) => [...inReply(evidence), ...inState(evidence)],
});

function violation(
  field: string,
  { history }: Evidence,
  rest: Pick<Violation, "expected" | "observed" | "events">,
): Violation {
  return {
    ...rest,
    level: "error",
    cause: field,
    summary: `expect.${field} does not hold${history.label.fault ? "" : ", with no fault"}.`,
    basis: `The plan: expect.${field}.`,
    fix: "Read the frames, then correct the tool, or the expectation if that is what is wrong.",
  };
}

/** An expectation is written for one plain call. It binds a trial of several only where it held for all in series. */
function bound({ history }: Evidence, heldInSeries: boolean, perCall: boolean): Call[] {
  const { control, fault } = history.label;
  const calls = callsOf(history).filter((call) => call.text === call.token && !call.spoilt);
  if (fault === "oversized" || fault === "soak" || fault === "unanswered-request") return [];
  return callsOf(history).length === 1 || heldInSeries || (perCall && control !== undefined) ? calls : [];
}

function inReply(evidence: Evidence): Violation[] {
  const { history, baseline } = evidence;
  const { succeeds, replyContains } = history.scenario?.expect ?? {};
  const plain = history.label.control === "once";
  for (const call of bound(evidence, baseline.holdsInSeries.reply, usesSlot(replyContains, "token"))) {
    // A retry may rightly be told "already done", and under a fault a refusal is legal.
    const [attempt] = call.attempts;
    if (!attempt?.reply || attempt.cancelled || !(plain || accepted(attempt, baseline.literal))) continue;
    const seen = {
      observed: `It is ${succeeded(attempt) ? "" : "an error: "}${quote(replyText(attempt), 300)}`,
      events: framesOf([call]),
    };
    if (succeeds && !succeeded(attempt))
      return [violation("succeeds", evidence, { ...seen, expected: "The reply is no error." })];
    const wanted = call.expected.reply;
    if (wanted && !textHolds(replyText(attempt), wanted)) {
      return [violation("replyContains", evidence, { ...seen, expected: `The reply contains ${quote(wanted)}.` })];
    }
  }
  return [];
}

function inState(evidence: Evidence): Violation[] {
  const { history, baseline, states } = evidence;
  // A loss is reported as that, not a second time here.
  if (states.some(({ assessment }) => assessment.lost || assessment.damaged)) return [];
  const perCall = usesSlot(history.scenario?.expect.stateContains, "token");
  for (const call of bound(evidence, baseline.holdsInSeries.state, perCall)) {
    const state = history.label.control ? justAfter(call, history) : states.at(-1)?.state;
    const wanted = call.expected.state;
    if (
      !state ||
      !wanted ||
      standingOf(call, state.after, baseline.literal) !== "acknowledged" ||
      stateHolds(state, wanted)
    )
      continue;
    const observed = `It is ${quote(state.parts.map(({ text }) => text).join("\n"), 300)}`;
    const events = [...framesOf([call]), state.seq];
    return [
      violation("stateContains", evidence, { expected: `The state contains ${quote(wanted)}.`, observed, events }),
    ];
  }
  return [];
}

/** A control reads the state after each call. A write that only shows at a later reading was late, and counts. */
function justAfter(call: Call, history: History): EventOf<"state"> | undefined {
  if (history.label.control === "once") return afterOneCall(history);
  const later = eventsOf(history, "state").filter(
    ({ after }) => after >= (call.attempts[0]?.seq ?? Number.POSITIVE_INFINITY),
  );
  return later.find((state) => stateHolds(state, call.expected.state ?? "")) ?? later[0];
}
