import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeFolder } from "./location.js";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "./private.js";

const ENTRY = /^\d{16}-[\w-]+\.json$/;
/** A draft this old was left by a writer that died. */
const ABANDONED_MS = 3_600_000;

/**
 * A folder beside the store, where a hook leaves what it captured, one file each time. Writing there needs neither
 * SQLite nor a lock, so no hook waits for another or for a run. Callers redact what they write.
 */
export class Inbox {
  readonly folder: string;

  constructor(storePath: string) {
    this.folder = `${storePath}-inbox`;
  }

  /** `time` is in milliseconds since 1970, with fractions, and orders the entries. */
  put(time: number, text: string): void {
    makeFolder(dirname(this.folder));
    mkdirSync(this.folder, { recursive: true, mode: PRIVATE_FOLDER });
    const unique = `${process.pid}-${Math.random().toString(36).slice(2)}`;
    const path = join(this.folder, `${String(Math.round(time * 1000)).padStart(16, "0")}-${unique}.json`);
    try {
      writeFileSync(`${path}.tmp`, text, { flag: "wx", mode: PRIVATE_FILE });
      renameSync(`${path}.tmp`, path);
    } catch (error) {
      rmSync(`${path}.tmp`, { force: true });
      throw error;
    }
  }

  /** Oldest first. */
  names(): string[] {
    return this.files()
      .filter((name) => ENTRY.test(name))
      .sort();
  }

  /** `undefined` where another process has taken it. */
  read(name: string): string | undefined {
    try {
      return readFileSync(join(this.folder, name), "utf8");
    } catch {
      return undefined;
    }
  }

  remove(names: readonly string[]): void {
    const isAbandoned = (name: string): boolean =>
      name.endsWith(".json.tmp") &&
      Date.now() - (statSync(join(this.folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0) > ABANDONED_MS;
    for (const name of [...names, ...this.files().filter(isAbandoned)])
      rmSync(join(this.folder, name), { force: true });
  }

  private files(): string[] {
    try {
      return readdirSync(this.folder);
    } catch {
      return [];
    }
  }
}
