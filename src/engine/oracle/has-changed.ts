import { normalize } from "../base/mask.js";
import { eventsOf, type History, observation } from "../model/history.js";
import type { Change } from "./diff.js";
import { readChanges } from "./reading.js";

/** Whether the latest reading of a one-call control differs from its first in more than what a reading changes by itself. */
export function hasChanged(history: History): boolean {
  const [idle = [], latest = []] = [observation(history, "before-again"), eventsOf(history, "state").at(-1)].map(
    (state) => (state ? readChanges(history, state, () => undefined) : []).flatMap(({ changes }) => changes),
  );
  const pathOf = ({ path }: Change): string => path.join("");
  const noisy = new Set(idle.map(pathOf));
  // One line of prose may hold the time, which changes at every reading, and the count as well.
  const reworded = (change: Change): boolean =>
    change.kind === "value" &&
    /\s/.test(String(change.to)) &&
    normalize(String(change.from), history.dir) !== normalize(String(change.to), history.dir);
  return latest.length > idle.length || latest.some((change) => !noisy.has(pathOf(change)) || reworded(change));
}
