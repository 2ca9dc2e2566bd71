import { basename } from "node:path";
import { MARK_NUMBER_DIGITS, markPrefix } from "./limit-mark.js";
import { family, type ProcessInfo } from "./process-table.js";

/** The processes of the run whose temporary folder this is. `notes` are the names that `Scratch.watch` was given. */
export function processesOfRun(
  table: readonly ProcessInfo[],
  folder: string,
  notes: ReadonlySet<string> = new Set(),
): ProcessInfo[] {
  const [marker, mark] = [`${basename(folder)}.`, markPrefix(basename(folder))];
  return family(
    table,
    (one) =>
      notes.has(`group-${one.group}`) ||
      notes.has(`process-${one.id}`) ||
      one.marker().startsWith(marker) ||
      one.residentLimit().slice(0, -MARK_NUMBER_DIGITS) === mark,
  );
}
