import { count, named } from "../../base/quote.js";
import { OPENINGS } from "../../protocol/messages.js";
import { type Attempt, type ClientCheck, type Conduct, isBlindRetry, successions } from "./check.js";

/** The faults after which a client can only wait. After a broken reply it may know that the request is over. */
const SILENT = ["timeout", "latency"];

/** The requests that the client gave up on: it cancelled them, sent them again, or left without their answer. */
function abandoned({ attempts, series }: Conduct): Attempt[] {
  const retried = new Set(
    series.flatMap(successions).flatMap(([earlier, later]) => (isBlindRetry(earlier, later) ? [earlier] : [])),
  );
  return attempts.filter((attempt) => {
    if (OPENINGS.includes(attempt.method) || !attempt.faults.some(({ fault }) => SILENT.includes(fault))) return false;
    const left =
      !attempt.reply && attempt.recording.events.some((event) => event.kind === "end" && event.by === "client");
    return attempt.cancel !== undefined || retried.has(attempt) || left;
  });
}

export const neverCancelled: ClientCheck = {
  name: "never-cancelled",
  untested: (conduct) =>
    abandoned(conduct).length > 0 ? undefined : "The client never had to give up waiting. Use --fault timeout.",
  find(conduct) {
    const silent = abandoned(conduct).filter(({ cancel }) => !cancel);
    const [first] = silent;
    if (!first) return [];
    return [
      {
        level: "warning",
        summary: `The client gave up on ${count(silent.length, "request")} without cancelling, first ${named(first.tool ?? first.method)}. A server would go on working.`,
        fix: "When a request times out, send notifications/cancelled for it.",
        events: silent.slice(0, 3).map(({ id }) => id),
      },
    ];
  },
};
