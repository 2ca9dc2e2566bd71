import { quote } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { callsOf, eventsOf, framesOf, replyText, succeeded } from "../model/history.js";
import { amountIn } from "../oracle/measure.js";
import { FAILED } from "../oracle/reading.js";
import { lastMadeUp, routeAdvice } from "../oracle/upstream/advice.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";
import { stateCause, violationsOfKind } from "./mismatches.js";

export const failedButApplied = defineCheck({
  name: "failed-but-applied",
  summary:
    "The call took effect, and its reply said error, or never came though the client was still reading. A warning.",
  find(evidence) {
    const wording = {
      level: "warning",
      cause: stateCause(evidence),
      summary: "A call was answered with an error, and took effect.",
      basis: "Practice: an agent that is told a call failed makes it again, or works on as if it had not happened.",
      fix: "Validate and build the reply before the write, or undo the write when a later step fails.",
    } as const;
    const inControl = inFailedControl(evidence);
    const advice = inControl && routeAdvice(lastMadeUp(evidence.history));
    if (inControl && advice) return [{ ...wording, ...inControl, fix: `${wording.fix} ${advice}` }];
    const seen = inControl ?? neverAnswered(evidence);
    return seen ? [{ ...wording, ...seen }] : violationsOfKind(evidence, "appliedThoughRefused", wording);
  },
});

/** The end of its input is no reason to drop a reply: the output is still open. */
function neverAnswered({ history, states }: Evidence): Omit<Violation, "level" | "cause" | "basis"> | undefined {
  const [closed, ...others] = eventsOf(history, "action").filter(({ session }) => session === 1);
  const call = callsOf(history).find(({ attempts: [first] }) => first?.session === 1 && !first.reply);
  const applied = states.find(({ assessment }) => call && assessment.applied.includes(call));
  if (closed?.detail !== "closed stdin" || others.length > 0 || !call || !applied) return undefined;
  const wasInFlight = !states.some(
    ({ state }) => state.seq < closed.seq && state.after >= (call.attempts[0]?.seq ?? 0),
  );
  if (!wasInFlight || eventsOf(history, "silence").length + eventsOf(history, "linger").length > 0) return undefined;
  return {
    summary: "When its input ends, a call takes effect and is never answered.",
    expected: "A call that was read before the end of the input is answered, or has no effect.",
    observed: "The target exited with no reply, and the call's write is in the state.",
    fix: "At the end of the input, wait for the calls in flight and send their replies before exiting.",
    events: [...framesOf([call]), closed.seq, applied.state.seq],
  };
}

function inFailedControl({
  history,
  baseline,
  controls,
}: Evidence): Pick<Violation, "expected" | "observed" | "events"> | undefined {
  const attempt = callsOf(history)[0]?.attempts[0];
  if (history !== controls.once || !attempt?.reply || succeeded(attempt)) return undefined;
  // A log of the request is no effect, and neither is an empty store that the call made before it failed.
  const { tokens, amounts, samples } = baseline;
  const telling = amounts.filter(
    ({ feature, role, inPlace }) =>
      feature.label !== FAILED &&
      ((role === "data" && feature.kind !== "word") || inPlace || amountIn(samples?.once, feature) < 0),
  );
  if ([...tokens, ...telling].every(({ appendOnly }) => appendOnly)) return undefined;
  return {
    expected: "A call that is answered with an error changes nothing.",
    observed: `The reply was ${quote(replyText(attempt))}, and the state has changed.`,
    events: [
      ...framesOf(callsOf(history)),
      ...eventsOf(history, "state")
        .slice(-1)
        .map(({ seq }) => seq),
    ],
  };
}
