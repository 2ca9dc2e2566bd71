// What the sessions that share a server did, and what each of them saw.
import {
  actionsOf,
  type Call,
  type EventOf,
  eventsOf,
  exchangesOf,
  type History,
  succeeded,
} from "../model/history.js";
import { hostOf, isJoined } from "../model/sessions.js";
import type { Baseline } from "./baseline.js";
import { marksOf } from "./replies.js";

/** Whether a call's first attempt was acknowledged, or refused as the plan expects or as the series was. */
export function isAnsweredAsUsual(call: Call, history: History, baseline: Baseline): boolean {
  const [first] = call.attempts;
  if (!first?.reply) return false;
  if (baseline.replies.acknowledges(call, first, history.dir)) return true;
  const expected = Boolean(history.scenario?.expect.fails) && !succeeded(first);
  return expected || baseline.refusals.matches(marksOf(first, history.dir));
}

/** Whether two sessions of one server had requests in flight under one id, and both were answered. */
export function sessionsInterleaved(history: History): boolean {
  if (!eventsOf(history, "ready").some(({ session }) => isJoined(history, session))) return false;
  const latest = new Map<string, { session: number; answered: number }>();
  return exchangesOf(history).some(({ request: { session, seq, message }, responses: [response] }) => {
    const key = `${hostOf(history, session)}:${message.id}`;
    const other = latest.get(key);
    if (response) latest.set(key, { session, answered: response.seq });
    return response !== undefined && other !== undefined && other.session !== session && other.answered > seq;
  });
}

/** The sessions that a server opened after another of its sessions had been ended. */
export function openedAfterEnd(history: History): EventOf<"ready">[] {
  const ended = actionsOf(history, "disconnect")[0]?.seq ?? Number.POSITIVE_INFINITY;
  return eventsOf(history, "ready").filter(({ session, seq }) => seq > ended && isJoined(history, session));
}
