// Tells a retry from a new call, for the checks of a client.

import type { Call, ClientAttempt, ClientHistory } from "../../model/recording.js";
import { endedBy } from "../../protocol/recorded-calls.js";

/** Two calls this close together were sent side by side, and neither is a retry. */
const TOGETHER_MS = 25;

/** Whether a fault left the client without knowing how the call ended: for good, or for longer than it would wait. */
export function wasLost({ faults, reply, cancel }: Call): boolean {
  return faults.length > 0 && (!reply || (cancel !== undefined && cancel.seq < reply.seq));
}

/** Whether `later` was sent because `earlier` went unanswered. */
export function isBlindRetry(earlier: ClientAttempt, later: ClientAttempt): boolean {
  if (earlier.recording !== later.recording) return wasLost(earlier);
  const { seq, at } = later.request;
  const cancelled = earlier.cancel !== undefined && earlier.cancel.seq < seq;
  if (earlier.reply && earlier.reply.seq < seq) return cancelled && wasLost(earlier);
  return earlier.faults.length > 0 && (cancelled || at - earlier.request.at > TOGETHER_MS);
}

/** Each attempt of a series with the one after it. */
export function successions(series: readonly ClientAttempt[]): Array<[ClientAttempt, ClientAttempt]> {
  return series.slice(1).map((later, index) => [series[index] ?? later, later]);
}

/** After a cut connection, what the client did next is in another recording. */
export function isFollowed({ recordings }: ClientHistory, { recording }: ClientAttempt): boolean {
  return recording !== recordings.at(-1) || (endedBy(recording) ?? "server") !== "server";
}
