import { quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import {
  type Call,
  callsOf,
  eventsOf,
  framesOf,
  type History,
  isPlain,
  type Observation,
  replyText,
  type Source,
  succeeded,
} from "../model/history.js";
import { isJoined, sessionOf } from "../model/sessions.js";
import type { Baseline } from "../oracle/baseline.js";
import { intrusionIn } from "../oracle/private-state.js";
import { afterOneCall, settledReadings } from "../oracle/reader.js";
import { usesSlot } from "../plan/placeholders.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";

export const expectation = defineCheck({
  name: "expectation",
  summary:
    "`expect.invariant`, `succeeds`, `fails`, `replyContains`, `stateContains`, `stateLacks` or `private` does not hold.",
  restsOnAnswers: ({ cause }) => ["succeeds", "fails", "replyContains"].includes(cause),
  find: (evidence) => [
    ...invariant(evidence),
    ...inReply(evidence),
    ...inState(evidence, "stateContains"),
    ...inState(evidence, "stateLacks"),
    ...privacy(evidence),
  ],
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

/** Whether a text holds `expected`, as it is or inside a JSON string. */
const textHolds = (text: string, expected: string): boolean =>
  text.includes(expected) || text.includes(JSON.stringify(expected).slice(1, -1));

const shownIn = ({ parts }: Observation): string => quote(parts.map(({ text }) => text).join("\n"), 300);

function invariant(evidence: Evidence): Violation[] {
  const { history } = evidence;
  // An invariant may well speak of the plan's own numbers.
  if (history.calls.some(({ mutation }) => mutation?.kind === "varied")) return [];
  // A client can ask at any moment. Files may be caught halfway through a write that no client would see.
  const isMidWrite = ({ by, judged }: Observation): boolean =>
    history.label.fault !== undefined &&
    !judged &&
    (by === "files" || typeof history.scenario?.expect.invariant !== "string");
  const readings = settledReadings(history).filter(
    ({ label }) => !label.startsWith("before") && !(label === "after" && afterOneCall(history)?.label !== "after"),
  );
  const state = readings.find(
    (one) => one.invariant?.holds === false && !isMidWrite(one) && !isForgotten(one, evidence),
  );
  if (!state) return [];
  const given = history.scenario?.expect.invariant;
  const actions = eventsOf(history, "action").filter(({ action, seq }) => action !== "leave" && seq < state.seq);
  return [
    violation("invariant", evidence, {
      expected:
        typeof given === "string"
          ? `${quote(given)} is true at every reading.`
          : "Its command exits with 0 at every reading.",
      observed: `It gives ${quote(state.invariant?.detail ?? "")}${state.parts.length > 0 ? `, where the state is ${shownIn(state)}` : ""}`,
      events: [...framesOf(callsOf(history)), ...actions.map(({ seq }) => seq), state.seq],
    }),
  ];
}

function privacy(evidence: Evidence): Violation[] {
  const { history, baseline } = evidence;
  const found = history.scenario?.expect.private ? intrusionIn(history, baseline) : undefined;
  if (!found) return [];
  const { kind, state, earlier, calls } = found;
  const observed =
    kind === "seen"
      ? `One session reads what another's call wrote: ${shownIn(state)}`
      : `With no call of its own between, a session read ${earlier && shownIn(earlier)} and then ${shownIn(state)}`;
  const events = [...framesOf(calls), earlier?.seq ?? state.seq, state.seq];
  return [
    {
      ...violation("private", evidence, {
        expected: "A session's state shows its own calls, and only those.",
        observed,
        events,
      }),
      fix: "Likely cause: the state is in a variable of the module. Keep it with the session's own server, or by its id. If that part is meant to be shared, name it in observe.ignore.",
    },
  ];
}

/** A server that keeps its state in memory comes back without what setup gave it. */
const isForgotten = ({ label }: Observation, { baseline }: Evidence): boolean =>
  label === "restarted" && !baseline.durability?.durable;

/** An expectation is written for one plain call. It binds a trial of several only where it held for all in series. */
function bound(
  { history, controls, coverage }: Evidence,
  perCall: boolean,
  holds: (call: Call, series: History) => boolean,
): Call[] {
  const calls = callsOf(history);
  if (history.label.fault && coverage.has("request-ignored")) return [];
  // It may speak of what setup, or an earlier call, did in the one session.
  if (calls.some((call) => isJoined(history, sessionOf(call)))) return [];
  const inSeries = [controls.series, controls.reversed].flatMap((series) =>
    series
      ? callsOf(series)
          .filter(({ attempts }) => attempts.some(succeeded))
          .map((call) => holds(call, series))
      : [],
  );
  const heldInSeries = calls.length <= 2 * inSeries.length && inSeries.length > 1 && inSeries.every(Boolean);
  return calls.length === 1 || heldInSeries || (perCall && history.label.control) ? calls.filter(isPlain) : [];
}

function inReply(evidence: Evidence): Violation[] {
  const { history, baseline } = evidence;
  const { succeeds, fails, replyContains } = history.scenario?.expect ?? {};
  const plain = history.label.control === "once";
  const holds = ({ attempts, expected }: Call): boolean =>
    attempts.every((one) => textHolds(replyText(one), expected.reply ?? ""));
  for (const call of fails
    ? callsOf(history).filter((call) => isPlain(call) && !isJoined(history, sessionOf(call)))
    : bound(evidence, usesSlot(replyContains, "token"), holds)) {
    const [attempt] = call.attempts;
    if (!attempt?.reply || attempt.cancelled) continue;
    const text = replyText(attempt);
    const seen = {
      observed: `It is ${succeeded(attempt) ? "" : "an error: "}${quote(text, 300)}`,
      events: framesOf([call]),
    };
    const broken = (field: string, expected: string): Violation[] => [
      violation(field, evidence, { ...seen, expected }),
    ];
    const { error, reply } = call.expected;
    if (fails && succeeded(attempt)) return broken("fails", "The reply is an error.");
    if (plain && error && !textHolds(text, error)) return broken("fails", `The error contains ${quote(error)}.`);
    // A retry may rightly be told "already done", and under a fault a refusal is legal.
    if (!plain && !baseline.replies.acknowledges(call, attempt, history.dir)) continue;
    if (succeeds && !succeeded(attempt)) return broken("succeeds", "The reply is no error.");
    if (reply && !textHolds(text, reply)) return broken("replyContains", `The reply contains ${quote(reply)}.`);
  }
  return [];
}

/** A log or a backup may rightly still hold what a call has deleted. */
function dataIn(state: Observation, history: History, { samples, tokens, amounts }: Baseline): Source[] {
  const held = [...tokens, ...amounts.map(({ feature, appendOnly }) => ({ source: feature.place.source, appendOnly }))];
  const data = new Set(held.filter(({ appendOnly }) => !appendOnly).map(({ source }) => source));
  if (!samples?.reader.byFiles || data.size === 0) return state.parts;
  return state.parts.filter(({ name }) => {
    const source = samples.reader.sourceOf(history, name);
    return data.has(source) || !samples.sources.changed.has(source);
  });
}

function inState(evidence: Evidence, field: "stateContains" | "stateLacks"): Violation[] {
  const { history, baseline, states } = evidence;
  const template = history.scenario?.expect[field];
  // A loss is reported as that, not a second time here.
  const isHarmed = states.some(({ assessment }) =>
    assessment.mismatches.some(({ kind, twoReadings }) => !twoReadings && (kind === "lost" || kind === "damaged")),
  );
  if (!template || (isHarmed && history.label.fault)) return [];
  const wantedOf = ({ expected }: Call): string => (field === "stateLacks" ? expected.lacks : expected.state) ?? "";
  const isMet = (call: Call, state: Observation, where: History): boolean => {
    const sources = field === "stateLacks" ? dataIn(state, where, baseline) : state.parts;
    const found = sources.some(
      ({ name, text, failed }) =>
        !failed && (textHolds(text, wantedOf(call)) || (state.by === "files" && name.includes(wantedOf(call)))),
    );
    return found === (field === "stateContains");
  };
  const after = (call: Call, where: History): ReturnType<typeof settledReadings> =>
    settledReadings(where).filter((state) => state.after >= (call.attempts[0]?.seq ?? Number.POSITIVE_INFINITY));
  const held = (call: Call, series: History): boolean =>
    after(call, series).every((state) => isMet(call, state, series));
  const lasting = states.filter(
    ({ state }) => state.label !== "restarted" || baseline.durability?.forgotten.length === 0,
  );
  for (const call of bound(evidence, usesSlot(template, "token"), held)) {
    // In a control, a write that only shows at a later reading was late, and counts.
    const later = after(call, history).filter(({ label }) => label !== "restarted");
    const state = history.label.control
      ? (later.find((one) => isMet(call, one, history)) ?? later[0])
      : lasting.at(-1)?.state;
    const outcome = state && baseline.replies.outcomeOf(call, history.dir, state.after);
    if (
      !state ||
      outcome !== (history.scenario?.expect.fails ? "refused" : "acknowledged") ||
      isMet(call, state, history)
    )
      continue;
    const expected = `The state ${field === "stateLacks" ? "does not contain" : "contains"} ${quote(wantedOf(call))}.`;
    return [
      violation(field, evidence, {
        expected,
        observed: `It is ${shownIn(state)}`,
        events: [...framesOf([call]), state.seq],
      }),
    ];
  }
  return [];
}
