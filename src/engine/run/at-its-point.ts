import type { Action } from "../model/event.js";
import type { Violation } from "../model/finding.js";
import { type EventOf, eventsOf, type History } from "../model/history.js";

const ACTS: Partial<Record<Action, string>> = { kill: "Killed", signal: "Signalled", cancel: "Cancelled" };

/** The pause that led to these events. Of several with no reading between them, only one whose call is among the events. */
function pauseBefore(events: readonly number[], history: History): EventOf<"paused"> | undefined {
  const earlier = eventsOf(history, "paused").filter(({ seq }) => seq < Math.max(...events));
  const read = eventsOf(history, "state").findLast(({ seq }) => seq < (earlier.at(-1)?.seq ?? 0));
  const since = earlier.filter(({ seq }) => seq > (read?.seq ?? 0));
  const callAt = (paused: EventOf<"paused">): number =>
    eventsOf(history, "sent").findLast(({ seq }) => seq < paused.seq)?.seq ?? 0;
  const [only, ...others] = since.length > 1 ? since.filter((paused) => events.includes(callAt(paused))) : since;
  return others.length === 0 ? only : undefined;
}

/** Says where the target had been stopped, for harm that followed. */
export function atItsPoint(violation: Violation, history: History): Violation {
  const paused = violation.scope ? undefined : pauseBefore(violation.events, history);
  if (!paused) return violation;
  const next = history.events[paused.seq];
  const act = next?.kind === "action" ? ACTS[next.action] : undefined;
  const told = act ? `${act} ${paused.where}.` : `One call waited ${paused.where}, while the other was sent.`;
  return {
    ...violation,
    point: paused.where,
    observed: `${told} ${violation.observed}`,
    events: [...violation.events, paused.seq],
  };
}
