import { named, quote } from "../base/quote.js";
import { UNCLEAR, type Violation } from "../model/finding.js";
import { callsOf, exchangesOf, framesOf, type History, replyText, resultOf } from "../model/history.js";
import { inFlightTogether, isJoined, sessionOf } from "../model/sessions.js";
import { crossedIds } from "../oracle/crossed-ids.js";
import { type Crossing, crossedTokens } from "../oracle/crossed-tokens.js";
import { usesSlot } from "../plan/placeholders.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";
import { ignoreAdvice } from "./mismatches.js";

const basis = "Practice: an agent acts on what its reply says, and cannot tell that it was meant for another.";
const KEEP_LOCAL =
  "Likely cause: a variable that all calls share is read after an await. Build the reply from the call's own values.";
const ROUTE_BY_SESSION =
  "Request ids are unique only within a session: give each session its own server and transport, or key what is pending by both.";

export const crossedReply = defineCheck({
  name: "crossed-reply",
  summary:
    "Where calls overlap or sessions share a server: a reply carries another call's token in place of its own, or the id of " +
    "another call's record. A warning where that may be the value that is stored by then, or a count.",
  shownBy: ["race", "two-processes", "two-sessions"],
  find(evidence) {
    const crossed = sharesServer(evidence.history) ? [byToken(evidence), byId(evidence)] : [];
    const found = [...crossed, byMethod(evidence.history)].filter((one) => one !== undefined);
    return found.sort((a, b) => a.level.localeCompare(b.level)).slice(0, 1);
  },
});

/** Whether any call had another to be mixed up with. */
function sharesServer(history: History): boolean {
  const attempts = callsOf(history)
    .flatMap((call) => call.attempts.map((attempt) => ({ call, attempt })))
    .sort((a, b) => a.attempt.seq - b.attempt.seq);
  return attempts.some(({ call, attempt }, index) => {
    const before = attempts[index - 1];
    return (
      isJoined(history, attempt.session) ||
      (before && before.call !== call && inFlightTogether(before.attempt, attempt))
    );
  });
}

function violation(
  all: readonly Crossing[],
  first: Crossing,
  told: Pick<Violation, "summary" | "expected">,
  what: string,
): Violation {
  const { call, other, attempt } = first;
  const apart = sessionOf(call) !== sessionOf(other);
  const more = all.length > 1 ? ` ${all.length} replies are crossed.` : "";
  return {
    ...told,
    level: "error",
    cause: "call",
    observed: `Call ${call.n} was answered with ${quote(replyText(attempt))}, which has ${what} of call ${other.n}${apart ? ", from another session" : ""}.${more}`,
    basis,
    fix: apart ? `${KEEP_LOCAL} ${ROUTE_BY_SESSION}` : KEEP_LOCAL,
    events: framesOf([call, other]),
  };
}

function unclear(found: Violation, unless: string, settle: string): Violation {
  return {
    ...found,
    level: "warning",
    cause: `${found.cause}${UNCLEAR}`,
    summary: `${found.summary.slice(0, -1)}, unless ${unless}.`,
    fix: `${settle} ${found.fix}`,
  };
}

function byToken({ history, controls, baseline }: Evidence): Violation | undefined {
  const all = crossedTokens(history, controls);
  // Where each call replaces the one before, a reply may show the value as a later call left it.
  const isRegister =
    baseline.tokens.some(({ keeps }) => keeps === 1) &&
    baseline.tokens.every(({ keeps, appendOnly }) => keeps === 1 || appendOnly);
  // With no series, nothing shows that a second call is not told of the first, as by a "get or create".
  const isUntried = !controls.series && !baseline.readsOnly;
  const mayBeLatest = ({ call, attempt, other }: Crossing): boolean =>
    (isUntried || (isRegister && other.attempts.some((one) => inFlightTogether(one, attempt)))) &&
    !all.some((one) => one.call === other && one.other === call);
  const certain = all.find((one) => !mayBeLatest(one));
  const first = certain ?? all[0];
  if (!first) return undefined;
  const summary = `${named(first.call.tool)} answers one caller with another's values.`;
  const expected = "A reply has its own call's token, as in the controls.";
  const found = violation(all, first, { summary, expected }, "the token");
  return certain || usesSlot(history.scenario?.expect.replyContains, "token")
    ? found
    : unclear(
        found,
        "its reply shows what is stored by then",
        'If it should show the caller\'s own, set expect.replyContains to "{{token}}".',
      );
}

function byId({ history, controls, baseline, states }: Evidence): Violation | undefined {
  const lastReply = Math.max(0, ...callsOf(history).map(({ attempts }) => attempts[0]?.reply?.seq ?? 0));
  const { state } = states.find((one) => one.state.after >= lastReply) ?? states.at(-1) ?? {};
  const all = state ? crossedIds(history, state, controls.series, baseline) : [];
  const certain = all.find(({ mayBeCount }) => !mayBeCount);
  const first = certain ?? all[0];
  if (!first || !state) return undefined;
  const summary = `${named(first.call.tool)} tells one caller the id of another's record.`;
  const expected = `The reply has the id of the call's own record, ${quote(first.own)}, as in series.`;
  const found = violation(all, first, { summary, expected }, "the id of the record");
  found.events.push(state.seq);
  const settle = /^(§|$)/.test(first.field) ? "accept this finding" : `add ${ignoreAdvice([first.field])} to observe`;
  return certain ? found : unclear(found, "that number counts the records", `If it is a count, ${settle}.`);
}

/** With no call to go by: a request got the list of tools, which another session had asked for under the same id. */
function byMethod(history: History): Violation | undefined {
  const exchanges = exchangesOf(history);
  const wrong = exchanges.filter((one) => one.method !== "tools/list" && Array.isArray(resultOf(one)?.tools));
  for (const { request, method, responses } of wrong) {
    const asked = exchanges.find((one) => one.method === "tools/list" && one.request.message.id === request.message.id);
    if (!asked || method === "tools/call") continue;
    return {
      level: "error",
      cause: "session",
      scope: "target",
      summary: "One session gets the reply to another's request.",
      expected: "Each session gets the replies to its own requests.",
      observed: `${method} was answered with the list of tools, which another session had asked for under the same id.`,
      basis,
      fix: ROUTE_BY_SESSION,
      events: [request, asked.request, ...responses].map(({ seq }) => seq),
    };
  }
  return undefined;
}
