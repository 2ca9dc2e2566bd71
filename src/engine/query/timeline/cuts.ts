// Where in a trial the fault acted, and where the target was stopped.
import { objectOf } from "../../base/json.js";
import type { StoredEvent } from "../moments.js";

export interface CutEvents {
  kind: "fault" | "point";
  /** Where the line is drawn. */
  at: StoredEvent;
  /** What says in words what happened. */
  told: StoredEvent;
}

const beginsSomethingElse = ({ kind, message, request }: StoredEvent): boolean =>
  kind === "start" || kind === "state" || (kind === "sent" && (objectOf(message).id ?? request) !== undefined);

/** A fault is recorded once it is known to have landed. Its line goes where it acted, which may be earlier. */
export function cutsIn(events: readonly StoredEvent[]): CutEvents[] {
  const cuts: CutEvents[] = [];
  let action: StoredEvent | undefined;
  for (const event of events) {
    const last = cuts.at(-1);
    if (beginsSomethingElse(event)) action = undefined;
    if (event.kind === "action" && event.action !== "leave") action = event;
    if (event.kind === "paused") cuts.push({ kind: "point", at: event, told: event });
    if (event.kind === "damage") cuts.push({ kind: "fault", at: event, told: event });
    if (event.action === "kill")
      cuts.push({ kind: last?.at.kind === "paused" ? "fault" : "point", at: event, told: event });
    if (event.kind !== "fired") continue;
    if (last && last.at === action) last.told = event;
    else cuts.push({ kind: "fault", at: action ?? event, told: event });
    action = undefined;
  }
  return cuts.sort((a, b) => a.at.seq - b.at.seq);
}
