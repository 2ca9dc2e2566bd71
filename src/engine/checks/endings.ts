import { type EventOf, eventsOf, type History } from "../model/history.js";
import { hostOf } from "../model/sessions.js";
import { refusesDamage } from "../oracle/stores/damage.js";
import { REFUSED } from "../protocol/link.js";

const EXCUSES = ["leave", "kill", "signal", "limit-files"];

/** Whether, before this event, we had done something to its session after which the target may stop serving. */
export function excused(history: History, { session, seq }: { session: number; seq: number }): boolean {
  if (refusesDamage(history, session)) return true;
  return eventsOf(history, "action").some(
    (act) => act.session === session && act.seq < seq && EXCUSES.includes(act.action),
  );
}

/** Whether a session got past its handshake. Before that, a failure is the trial's problem and no finding. */
export function wasReady(history: History, session: number): boolean {
  return eventsOf(history, "ready").some((ready) => ready.session === session);
}

/** The ends of a target that nothing of ours accounts for. */
export function deaths(history: History): Array<EventOf<"exit" | "unreachable">> {
  const isDeath = (end: EventOf<"exit" | "unreachable">): boolean => {
    const isIts = ({ session }: { session: number }): boolean =>
      hostOf(history, session) === hostOf(history, end.session);
    // A launcher may exit and leave the server that it started to answer.
    const servedOn = eventsOf(history, "received").some((one) => one.seq > end.seq && isIts(one));
    const missed = eventsOf(history, "silence").some(isIts);
    return wasReady(history, end.session) && !excused(history, end) && (missed || !servedOn);
  };
  const exits = eventsOf(history, "exit");
  if (exits.some(isDeath)) return exits.filter(isDeath);
  // A launcher may also outlive its server, whose closed port is then all that shows.
  return eventsOf(history, "unreachable").filter(
    (end) => (exits.length === 0 || end.error.includes(REFUSED)) && isDeath(end),
  );
}
