import { objectOf } from "../base/json.js";
import { named, quote } from "../base/quote.js";
import { BUSY_STATUSES } from "../model/event.js";
import type { Violation } from "../model/finding.js";
import {
  actionsOf,
  type Call,
  callsOf,
  eventsOf,
  exchangesOf,
  framesOf,
  type History,
  lastReply,
  resultOf,
  succeeded,
} from "../model/history.js";
import { WIDTH } from "../model/plan.js";
import { inFlightTogether, isJoined, sessionOf } from "../model/sessions.js";
import { isAnsweredAsUsual } from "../oracle/sessions.js";
import { defineCheck } from "./check.js";
import { deaths, wasReady } from "./endings.js";
import type { Evidence } from "./evidence.js";
import { staysBroken } from "./upstream/stays-broken.js";

const basis = "Practice: an HTTP server has many clients, and each reconnects whenever its host restarts.";
const OWN_TRANSPORT =
  "Make a server and a transport for each session and keep them by its id. When one ends, close only what is its own.";

export const brokenSession = defineCheck({
  name: "broken-session",
  summary:
    "A further session cannot open, or one stops being served when another opens or ends. A warning where the server " +
    "answers 429 or 503, or where a refused call may have met a limit. Or once its API has failed, calls go on failing: a warning where that may be a circuit breaker.",
  shownBy: ["two-sessions"],
  find(evidence) {
    const { history } = evidence;
    const joined = eventsOf(history, "start").find(({ session }) => isJoined(history, session));
    if (!joined || deaths(history).length > 0) return staysBroken(evidence);
    const found = notOpened(history) ?? notServed(history, joined.seq) ?? callRefused(evidence);
    return found ? [found] : [];
  },
});

/** The latest thing before `seq` that another session did: its opening or its end. */
function occasionOf(history: History, seq: number): { when: string; ended: boolean; events: number[] } {
  const opened = eventsOf(history, "start").findLast((one) => one.seq < seq);
  const ended = actionsOf(history, "disconnect").findLast((one) => one.seq < seq);
  if (ended && ended.seq > (opened?.seq ?? 0))
    return { when: "once another has ended", ended: true, events: [ended.seq] };
  return { when: "once a further one has opened", ended: false, events: opened ? [opened.seq] : [] };
}

function notOpened(history: History): Violation | undefined {
  const [failure] = eventsOf(history, "no-session");
  if (!failure) return undefined;
  const exchange = eventsOf(history, "http").findLast(({ session }) => session === failure.session);
  const ended = actionsOf(history, "disconnect");
  const isBusy = BUSY_STATUSES.includes(exchange?.status ?? 0);
  return {
    level: isBusy ? "warning" : "error",
    cause: ended.length > 0 ? "after-end" : "second",
    scope: "target",
    summary:
      ended.length > 0 ? "No session opens in the place of one that has ended." : "A second session cannot open.",
    expected: "Each client that connects gets a session of its own.",
    observed: `For client ${eventsOf(history, "ready").length + 1}, ${failure.reason}${exchange ? ` (HTTP ${exchange.status})` : ""}.`,
    basis,
    fix: `${isBusy ? "If the limit is meant, check that a session which ends frees its place. " : ""}${OWN_TRANSPORT}`,
    events: [...ended.slice(-1), exchange ?? failure, failure].map(({ seq }) => seq),
  };
}

/** A request that calls no tool, and that the first session got an answer to. */
function notServed(history: History, since: number): Violation | undefined {
  const hasTools = (history.serverInfo?.tools.length ?? 0) > 0;
  const refusals = eventsOf(history, "http").filter(
    ({ purpose, status }) => status >= 400 && ["request", "sse-message"].includes(purpose),
  );
  for (const exchange of exchangesOf(history)) {
    const { request, method, params, responses } = exchange;
    if (request.seq < since || method !== (hasTools ? "tools/list" : "ping") || !wasReady(history, request.session))
      continue;
    const [response] = responses;
    const refusal = response
      ? undefined
      : refusals.find((one) => one.session === request.session && one.seq > request.seq);
    const error = hasTools ? objectOf(response?.message.error).message : undefined;
    const { tools, nextCursor } = resultOf(exchange) ?? {};
    const isEmpty = Array.isArray(tools) && tools.length === 0 && !params.cursor && !nextCursor;
    const answer = refusal
      ? `HTTP ${refusal.status}${refusal.text ? ` and ${quote(refusal.text)}` : ""}`
      : error !== undefined
        ? `the error ${quote(String(error))}`
        : isEmpty && "no tools";
    if (!answer) continue;
    const { when, events } = occasionOf(history, request.seq);
    return {
      level: BUSY_STATUSES.includes(refusal?.status ?? 0) ? "warning" : "error",
      cause: "dropped",
      scope: "target",
      summary: `A session is not served ${when}.`,
      expected: "Each session is served until its own client ends it.",
      observed: `${method} was answered with ${answer}.`,
      basis,
      fix: OWN_TRANSPORT,
      events: [...events, request.seq, (refusal ?? response ?? request).seq],
    };
  }
  return undefined;
}

/** The first call that failed, if it was made alone, and the controls give no reason why it should have. */
function callRefused({ history, baseline, controls }: Evidence): Violation | undefined {
  const calls = callsOf(history).slice(0, WIDTH);
  const isSetUp = (call: Call): boolean =>
    !history.scenario?.setup.length ||
    history.calls.some(
      (one) =>
        one.role === "setup" &&
        sessionOf(one) === sessionOf(call) &&
        one.attempts.every(succeeded) &&
        (one.attempts[0]?.seq ?? 0) < (call.attempts[0]?.seq ?? 0),
    );
  const wasServed = (call: Call, by: (session: number) => boolean): boolean =>
    calls.some((one) => one.n < call.n && by(sessionOf(one)) && one.attempts.some(succeeded));
  // It leant on another session's setup, and what that made may rightly have ended with it.
  const worksOnceSetUp = (call: Call): boolean => {
    const next = callsOf(history).find((one) => one.n > call.n && sessionOf(one) === sessionOf(call));
    return next !== undefined && isSetUp(next) && isAnsweredAsUsual(next, history, baseline);
  };
  const call = calls.find(
    (one) =>
      !isAnsweredAsUsual(one, history, baseline) &&
      (isSetUp(one) || (wasServed(one, (session) => session === sessionOf(one)) && !worksOnceSetUp(one))),
  );
  const attempt = call?.attempts[0];
  if (!call || !attempt?.reply || succeeded(attempt) || !(baseline.readsOnly || call.n <= baseline.repeatable))
    return undefined;
  if (calls.some(({ attempts }) => attempts.some((other) => inFlightTogether(attempt, other)))) return undefined;
  // Where each session has its own state, a call may need those before it in the series.
  if (history.scenario?.expect.private && call.n > 1) return undefined;
  const { when, ended, events } = occasionOf(history, attempt.seq);
  const isNew = isJoined(history, attempt.session) && !wasServed(call, (session) => isJoined(history, session));
  const isCertain = baseline.isolated && !isNew && (controls.series !== undefined || ended || call.n === 1);
  return {
    level: isCertain ? "error" : "warning",
    cause: "call",
    summary: `${named(call.tool)} works for one client, and fails ${isNew ? "for a second" : `in a session ${when}`}.`,
    expected: "A call that works in the only session works in any.",
    observed: `Call ${call.n}, made alone, was answered with ${quote(lastReply(call))}`,
    basis,
    fix: "Look for a connection, a lock or a browser that all sessions use, and that one of them takes or closes.",
    events: [...events, ...framesOf([call])],
  };
}
