// A store that cannot be written, as on a read-only disk or in another user's folder, is read from a copy. SQLite must
// write beside a database to read its log, and an older store has to be migrated.
import { accessSync, chmodSync, constants, copyFileSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PRIVATE_FILE } from "./private.js";

function allows(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

export const isReadOnly = (path: string): boolean =>
  allows(path, constants.R_OK) && ![path, dirname(path)].every((one) => allows(one, constants.W_OK));

/** `remove` may be called as soon as the copy is open: its files then last until it is closed, except on Windows. */
export function copyOf(path: string): { path: string; remove(): void } {
  const folder = mkdtempSync(join(tmpdir(), "shakedown-store-"));
  const copy = {
    path: join(folder, "evidence.db"),
    remove(): void {
      try {
        rmSync(folder, { recursive: true, force: true });
      } catch {
        // It is still open, and is removed again when it is closed.
      }
    },
  };
  try {
    for (const ending of ["", "-wal"].filter((one) => existsSync(path + one))) {
      copyFileSync(path + ending, copy.path + ending, constants.COPYFILE_FICLONE);
      chmodSync(copy.path + ending, PRIVATE_FILE);
    }
    return copy;
  } catch (error) {
    copy.remove();
    throw error;
  }
}
