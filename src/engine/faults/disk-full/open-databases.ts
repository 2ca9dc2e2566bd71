// The first connection to a SQLite database in WAL mode writes a 32 KB index beside it, and the last one removes that.
// While we keep a connection, a target can leave and start again with no room on the disk.
import { lstatSync } from "node:fs";
import { sqliteDriver } from "../../../../store/driver.js";
import { pathIn } from "../../observers/outer-places.js";
import type { Trial } from "../../trial/trial.js";

type Database = InstanceType<ReturnType<typeof sqliteDriver>>;

/** Runs `work` with a reader on each database that the call changes. A reader that is idle holds up no writer. */
export async function withDatabasesOpen<T>({ dir, baseline }: Trial, work: () => Promise<T>): Promise<T> {
  // A lock on a file in the layer is not one that the target sees.
  const readers = baseline.changedFiles.flatMap(
    ({ name }) => (name.startsWith("@") ? undefined : readerOf(pathIn(dir, name))) ?? [],
  );
  try {
    return await work();
  } finally {
    for (const reader of readers) reader.close();
  }
}

/** `undefined` where the file is no database, or one that is encrypted or locked. */
function readerOf(path: string): Database | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  let reader: Database | undefined;
  try {
    reader = new (sqliteDriver())(path, { readonly: true, timeout: 0 });
    reader.pragma("schema_version");
    return reader;
  } catch {
    reader?.close();
    return undefined;
  }
}
