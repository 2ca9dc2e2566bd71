import { objectOf } from "../base/json.js";
import { count, duration, named } from "../base/quote.js";
import { actionsOf, callsOf, eventsOf, exchangesOf, observation } from "../model/history.js";
import { countIn } from "../oracle/inference/token-parts.js";
import { apiFailedBefore } from "../oracle/upstream/requests.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";
import { API_CAUSE } from "./upstream/words.js";
import { writeAfterCancel } from "./upstream/write-after-cancel.js";

/** A step that was under way when the cancel came may end. These are well past that. */
const LATE_PROGRESS_MS = 500;
const LATE_WORK_MS = 1000;

export const ignoresCancel = defineCheck({
  name: "ignores-cancel",
  summary:
    "Work or messages go on well after a cancel, or it sends its API a new write. A warning, because a server may ignore what it cannot cancel.",
  shownBy: ["cancel"],
  find(evidence) {
    const wrote = writeAfterCancel(evidence.history, evidence.baseline.api);
    // A request that is left to its end is no work of the target's.
    const seen =
      wrote ?? (apiFailedBefore(evidence.history, Number.POSITIVE_INFINITY) ? undefined : afterCancel(evidence));
    if (!seen) return [];
    return [
      {
        ...seen,
        level: "warning",
        cause: wrote ? API_CAUSE : "cancel",
        summary: "A cancelled call goes on.",
        expected: "After a cancel the work stops, and nothing more is sent for it.",
        basis: "Specification (cancellation): the receiver should stop, free its resources and not respond.",
        fix: "Pass the request's abort signal to the work, and check it between steps.",
      },
    ];
  },
});

function afterCancel({ history, baseline }: Evidence): { observed: string; events: number[] } | undefined {
  const [attempt, ...retries] = callsOf(history)[0]?.attempts ?? [];
  const [cancel] = actionsOf(history, "cancel");
  // Once a request that followed the cancel has been answered, the cancel has been read.
  const known = exchangesOf(history).find(({ request }) => cancel && request.seq > cancel.seq)?.responses[0];
  if (!attempt?.cancelled || retries.length > 0 || !known) return undefined;
  const proof = [
    attempt.seq,
    ...eventsOf(history, "action")
      .slice(0, 1)
      .map(({ seq }) => seq),
  ];
  const later = eventsOf(history, "received").filter(({ seq }) => seq > known.seq);
  const progress = later.filter(({ message }) => objectOf(message.params).progressToken === attempt.id);
  const last = (progress.at(-1)?.at ?? 0) - known.at;
  if (progress.length > 1 || last > LATE_PROGRESS_MS) {
    return {
      observed: `${count(progress.length, "progress notification")} came, the last ${duration(last)} after the cancel.`,
      events: [...proof, ...progress.slice(0, 5).map(({ seq }) => seq)],
    };
  }
  const reply = later.find(({ seq, at }) => seq === attempt.reply?.seq && at - known.at > LATE_WORK_MS);
  if (reply)
    return {
      observed: `The reply came ${duration(reply.at - known.at)} after the cancel.`,
      events: [...proof, reply.seq],
    };
  const [children] = eventsOf(history, "children");
  if (children) {
    return {
      observed: `${children.names.map(named).join(", ")}, which it started, still ran ${duration(children.ms)} after the cancel.`,
      events: [...proof, children.seq],
    };
  }
  const [then, now] = ["cancelled", "watched"].map((label) => observation(history, label));
  if (!then || !now || baseline.callMs < LATE_WORK_MS) return undefined;
  const [before, after] = [then, now].map((state) =>
    baseline.tokens.some(
      ({ places, appendOnly }) =>
        !appendOnly && countIn(baseline.samples?.reader.measure(history, state), places, 1) > 0,
    ),
  );
  return !before && after
    ? {
        observed: "Its write was not there after the cancel, and was made later.",
        events: [...proof, then.seq, now.seq],
      }
    : undefined;
}
