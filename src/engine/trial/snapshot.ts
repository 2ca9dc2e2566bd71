import { cpSync, lstatSync, mkdtempSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../base/user-error.js";
import { Inconclusive } from "../model/event.js";
import { removeFolder } from "../process/remove-folder.js";

/** A socket or a pipe belongs to the process that made it. */
function isCopyable(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats !== undefined && (stats.isFile() || stats.isDirectory() || stats.isSymbolicLink());
}

function copy(from: string, to: string): void {
  try {
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter: isCopyable });
  } catch (error) {
    throw new Inconclusive(`{{dir}} cannot be copied: ${messageOf(error)}`);
  }
}

/** Copies a trial's `{{dir}}` aside, where it goes with the trial. The result puts it back, once no target is running. */
export function snapshot(dir: string): () => void {
  const kept = join(mkdtempSync(join(dirname(dir), "snapshot-")), "data");
  copy(dir, kept);
  return () => {
    removeFolder(dir);
    copy(kept, dir);
  };
}
