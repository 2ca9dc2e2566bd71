// Which sessions of a history share a server. Over HTTP, a session may join one that another has started.
import { type Attempt, type Call, eventsOf, type History } from "./history.js";

/** The session that started the server of `session`; where we started none, the first that reached it. */
export function hostOf(history: History, session: number): number {
  const started = eventsOf(history, "start").findLast((one) => one.session <= session && one.command !== undefined);
  return started?.session ?? eventsOf(history, "ready")[0]?.session ?? session;
}

/** Whether a session came to a server that already had, or had had, a client. */
export function isJoined(history: History, session: number): boolean {
  return hostOf(history, session) < session;
}

/** The session in which a call was first sent. */
export function sessionOf({ attempts }: Call): number {
  return attempts[0]?.session ?? 0;
}

/** Whether each was sent before the other was answered. */
export function inFlightTogether(a: Attempt, b: Attempt): boolean {
  const end = ({ reply }: Attempt): number => reply?.seq ?? Number.POSITIVE_INFINITY;
  return a !== b && a.seq < end(b) && b.seq < end(a);
}
