// Evidence holds a server's data, so only its user may read it.
import { chmodSync, lstatSync, realpathSync, writeFileSync } from "node:fs";

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** Takes away what others may do with a file or folder. A link is not followed. */
export function makePrivate(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isSymbolicLink() || (stats.mode & 0o077) === 0) return;
  try {
    chmodSync(path, stats.mode & 0o700);
  } catch {
    // It is another user's, or its file system has no modes. It can be used all the same.
  }
}

/** Makes an empty database, which others can never have opened. SQLite gives its log the same mode. */
export function createPrivateDatabase(path: string): void {
  try {
    writeFileSync(path, "", { flag: "wx", mode: PRIVATE_FILE });
  } catch {
    // It exists, or SQLite is about to say why it cannot.
  }
}

/** For a store that was made open to others, or copied. */
export function makeDatabasePrivate(path: string): void {
  const real = realpathSync(path);
  for (const ending of ["", "-wal", "-shm"]) makePrivate(`${real}${ending}`);
}
