// A target's database as records. We open a copy: opening the file itself would do the target's crash recovery for it.
import { isUtf8 } from "node:buffer";
import { copyFileSync, existsSync, lstatSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { sqliteDriver } from "../../../store/driver.js";
import { BigInteger, sha256, stringifyJson } from "../base/json.js";
import { removeFolder } from "../process/remove-folder.js";

/** The files that SQLite keeps beside a database, by the endings that it gives them. The last is only a cache. */
export const SIDECARS: readonly string[] = ["-wal", "-journal", "-shm"];
const COPIES = 5;

export const isSqlite = (start: Buffer): boolean => start.subarray(0, 16).toString("latin1") === "SQLite format 3\0";

export function stampOfFile(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.ino} ${stats.mtimeMs}` : "";
}

function cell(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return BigInteger.of(value);
  const { type, data } = (value ?? {}) as { type?: string; data?: number[] };
  if (type !== "Buffer" || !Array.isArray(data)) return value;
  const bytes = Buffer.from(data);
  return isUtf8(bytes) ? bytes.toString() : `${bytes.length} bytes, sha256 ${sha256(bytes)}`;
}

function dump(path: string): string {
  const Database = sqliteDriver();
  const db = new Database(path).defaultSafeIntegers();
  try {
    const listed = db.pragma("table_list") as Array<{ schema: string; name: string; type: string }>;
    const tables = listed.filter(
      ({ schema, name, type }) =>
        schema === "main" && !name.startsWith("sqlite_") && ["table", "virtual"].includes(type),
    );
    const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;
    const entries = tables.flatMap(({ name, type }) => {
      try {
        // A generated column may need a function that only the target has.
        const columns = db.pragma(`table_info(${quoted(name)})`) as Array<{ name: string }>;
        const rows = db.prepare(`SELECT ${columns.map((column) => quoted(column.name))} FROM ${quoted(name)}`).all();
        return [[name, rows] as const];
      } catch (error) {
        // So may a virtual table.
        if (type === "virtual") return [];
        throw error;
      }
    });
    return stringifyJson(Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1))), cell);
  } finally {
    db.close();
  }
}

/** Each table's rows as JSON, committed rows in the WAL included. The copy is made in `scratch`. Throws if it is damaged. */
export function readSqlite(path: string, scratch: string): string {
  const endings = ["", ...SIDECARS.slice(0, 2)];
  const stamp = (): string => endings.map((ending) => stampOfFile(path + ending)).join();
  for (let tries = COPIES; ; tries--) {
    const folder = mkdtempSync(join(scratch, "copy-"));
    const before = stamp();
    try {
      for (const ending of endings)
        if (existsSync(path + ending)) copyFileSync(path + ending, join(folder, `db${ending}`));
      // A checkpoint between two of the copies would leave them at odds.
      if (tries === 1 || stamp() === before) return dump(join(folder, "db"));
    } catch (error) {
      if (tries === 1 || stamp() === before) throw error;
    } finally {
      removeFolder(folder);
    }
  }
}
