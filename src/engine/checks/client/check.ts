import type { Violation } from "../../model/finding.js";
import type { ClientHistory } from "../../model/recording.js";
import type { Check } from "../check.js";

/** A client may span several recordings, so its events go by their ids, such as `rec_x.12`. */
export type ClientViolation = Violation<string>;

export type ClientCheck = Check<ClientHistory, ClientViolation>;

/** The part of a violation that points at the events which show it. */
export function shownIn(events: ReadonlyArray<{ id: string }>): Pick<ClientViolation, "observed" | "events"> {
  const ids = events.map(({ id }) => id);
  return { observed: `In ${ids.join(", ")}.`, events: ids };
}
