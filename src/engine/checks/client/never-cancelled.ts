import { count, named } from "../../base/quote.js";
import type { ClientAttempt, ClientHistory } from "../../model/recording.js";
import { OPENINGS } from "../../protocol/messages.js";
import { type ClientCheck, shownIn } from "./check.js";
import { isBlindRetry, successions } from "./retries.js";

/** The faults after which a client can only wait. After a broken reply it may know that the request is over. */
const SILENT = ["timeout", "latency"];

/** The requests that the client gave up on: it cancelled them, sent them again, or left without their answer. */
function abandoned({ attempts, series }: ClientHistory): ClientAttempt[] {
  const retried = new Set(
    series.flatMap(successions).flatMap(([earlier, later]) => (isBlindRetry(earlier, later) ? [earlier] : [])),
  );
  return attempts.filter((attempt) => {
    if (OPENINGS.includes(attempt.method) || !attempt.faults.some(({ fault }) => SILENT.includes(fault))) return false;
    const left =
      !attempt.reply &&
      [...attempt.recording.events(["end"])].some((event) => event.kind === "end" && event.by === "client");
    return attempt.cancel !== undefined || retried.has(attempt) || left;
  });
}

export const neverCancelled: ClientCheck = {
  name: "never-cancelled",
  summary: "The client gives up on a request without cancelling it.",
  untested: (history) =>
    abandoned(history).length > 0 ? undefined : "The client never had to give up waiting. Use --fault timeout.",
  find(history) {
    const silent = abandoned(history).filter(({ cancel }) => !cancel);
    const [first] = silent;
    if (!first) return [];
    return [
      {
        level: "warning",
        cause: "abandoned",
        summary: `The client gave up on ${count(silent.length, "request")} without cancelling, first ${named(first.tool ?? first.method)}. A server would go on working.`,
        expected: "A request that is given up on is cancelled.",
        basis: "Practice: a server works on until it is told to stop.",
        fix: "When a request times out, send notifications/cancelled for it.",
        ...shownIn(silent.slice(0, 3)),
      },
    ];
  },
};
