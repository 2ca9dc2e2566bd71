import type { ToolInfo } from "../../model/mcp.js";
import type { Call, Recording } from "../../model/recording.js";

/** A request of the client's, with the recording that it is in. */
export interface Attempt extends Call {
  recording: Recording;
  /** The id of its event. */
  id: string;
}

/** What one client did, over one connection or several in a row. */
export interface Conduct {
  recordings: readonly Recording[];
  attempts: readonly Attempt[];
  /** Attempts that ask the same thing, in order. */
  series: ReadonlyArray<readonly Attempt[]>;
  /** `undefined` where the client never listed them. */
  tools: readonly ToolInfo[] | undefined;
}

export interface Lapse {
  level: "error" | "warning";
  summary: string;
  fix: string;
  /** The events that show it. */
  events: string[];
}

/** A check of a client. It judges and never acts. */
export interface ClientCheck {
  name: string;
  /** Why the recording could not have shown a lapse; `undefined` if it could. */
  untested(conduct: Conduct): string | undefined;
  find(conduct: Conduct): Lapse[];
}

/** Two calls this close together were sent side by side, and neither is a retry. */
const TOGETHER_MS = 25;

/** Whether a fault left the client without knowing how the call ended: for good, or for longer than it would wait. */
export function wasLost({ faults, reply, cancel }: Call): boolean {
  return faults.length > 0 && (!reply || (cancel !== undefined && cancel.seq < reply.seq));
}

/** Whether `later` was sent because `earlier` went unanswered. */
export function isBlindRetry(earlier: Attempt, later: Attempt): boolean {
  if (earlier.recording !== later.recording) return wasLost(earlier);
  const { seq, at } = later.request;
  const cancelled = earlier.cancel !== undefined && earlier.cancel.seq < seq;
  if (earlier.reply && earlier.reply.seq < seq) return cancelled && wasLost(earlier);
  return earlier.faults.length > 0 && (cancelled || at - earlier.request.at > TOGETHER_MS);
}

/** Each attempt of a series with the one after it. */
export function successions(series: readonly Attempt[]): Array<[Attempt, Attempt]> {
  return series.slice(1).map((later, index) => [series[index] ?? later, later]);
}

/** After a cut connection, what the client did next is in another recording. */
export function isFollowed({ recordings }: Conduct, { recording }: Attempt): boolean {
  const end = recording.events.find(({ kind }) => kind === "end");
  return recording !== recordings.at(-1) || (end?.kind === "end" && end.by !== "server");
}
