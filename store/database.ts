import { closeSync, openSync, readSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type Sqlite from "better-sqlite3";
import { sqliteDriver } from "./driver.js";
import { explain, StoreError } from "./error.js";
import { makeFolder } from "./location.js";
import { MIGRATIONS } from "./migrations.js";
import { createPrivateDatabase, makeDatabasePrivate } from "./private.js";
import { copyOf, isReadOnly } from "./read-only.js";

/** "SHKD": tells our files from other SQLite databases. */
const APPLICATION_ID = 0x53484b44;
const BUSY_TIMEOUT_MS = 15_000;

export type Parameter = string | number | null;

/** One connection. Every failure that a user can act on leaves it as a `StoreError`. */
export class Database {
  private readonly statements = new Map<string, Sqlite.Statement>();
  private readonly sqlite: Sqlite.Database;
  private readonly copy: ReturnType<typeof copyOf> | undefined;

  constructor(
    readonly path: string,
    busyTimeoutMs: number = BUSY_TIMEOUT_MS,
  ) {
    this.copy = isReadOnly(path) ? this.guard(() => copyOf(path)) : undefined;
    try {
      this.sqlite = this.guard(() => connect(this.copy?.path ?? path, path, busyTimeoutMs));
      if (this.copy) this.sqlite.pragma("query_only = ON");
    } finally {
      this.copy?.remove();
    }
  }

  get isCopy(): boolean {
    return this.copy !== undefined;
  }

  /** A transaction that adds only what is also kept elsewhere, and so may be made in a copy too. */
  amend<T>(work: () => T): T {
    if (!this.copy) return this.transaction(work);
    this.sqlite.pragma("query_only = OFF");
    try {
      return this.transaction(work);
    } finally {
      this.sqlite.pragma("query_only = ON");
    }
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    return this.guard(() => this.prepare(sql).run(...parameters).changes);
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.guard(() => this.prepare(sql).get(...parameters) as Row | undefined);
  }

  all<Row>(sql: string, ...parameters: Parameter[] | [named: Record<string, Parameter>]): Row[] {
    return this.guard(() => this.prepare(sql).all(...parameters) as Row[]);
  }

  /** The first rows, up to and including the one of which `isEnough` says so. The others are never read. */
  until<Row>(isEnough: (row: Row) => boolean, sql: string, ...parameters: Parameter[]): Row[] {
    return this.guard(() => {
      const rows: Row[] = [];
      for (const row of this.prepare(sql).iterate(...parameters) as Iterable<Row>) {
        rows.push(row);
        if (isEnough(row)) break;
      }
      return rows;
    });
  }

  /** Takes the write lock first: a read that turns into a write could not wait for another process. */
  transaction<T>(work: () => T): T {
    return this.guard(() => this.sqlite.transaction(work).immediate());
  }

  /** Reads as of one moment, while other processes go on writing. */
  snapshot<T>(work: () => T): T {
    return this.guard(() => this.sqlite.transaction(work).deferred());
  }

  /** Gives the room of deleted rows back to the file system, and leaves no copy of them in the log. */
  compact(): void {
    this.guard(() => this.sqlite.exec("VACUUM").pragma("wal_checkpoint(TRUNCATE)"));
  }

  close(): void {
    this.sqlite.close();
    this.copy?.remove();
  }

  private prepare(sql: string): Sqlite.Statement {
    const statement = this.statements.get(sql) ?? this.sqlite.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private guard<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw explain(error, this.path);
    }
  }
}

/** `path` is the store's, for messages. `file` is that or its copy. */
function connect(file: string, path: string, busyTimeoutMs: number): Sqlite.Database {
  makeFolder(dirname(file));
  createPrivateDatabase(file);
  refuseFromHeader(path);
  const sqlite = new (sqliteDriver())(file, { timeout: busyTimeoutMs });
  try {
    const version = checkedVersion(sqlite, path);
    makeDatabasePrivate(file);
    enterWal(sqlite, busyTimeoutMs);
    sqlite.pragma("synchronous = NORMAL");
    sqlite.pragma("foreign_keys = ON");
    // 2 MiB. Events are appended and pages are found by key, so a larger cache would only fill up.
    sqlite.pragma("cache_size = -2000");
    if (version < MIGRATIONS.length) sqlite.transaction(() => migrate(sqlite, path)).immediate();
    return sqlite;
  } catch (error) {
    sqlite.close();
    throw error;
  }
}

/** Opening a database can checkpoint it, so a newer one is recognised from its header, before SQLite sees it. */
function refuseFromHeader(path: string): void {
  // Closing any descriptor of a file drops this process's locks on it, so a store in use is left to SQLite.
  if (!statSync(path, { throwIfNoEntry: false })?.isFile() || opened.has(path)) return;
  const header = Buffer.alloc(72);
  const file = openSync(path, "r");
  try {
    readSync(file, header, 0, header.length, 0);
  } finally {
    closeSync(file);
  }
  if (header.toString("latin1", 0, 15) === "SQLite format 3") refuseNewer(header.readUInt32BE(60), path);
}

const opened = new Set<string>();

function refuseNewer(version: number, path: string): void {
  if (version <= MIGRATIONS.length) return;
  throw new StoreError(
    `The store ${path} has version ${version}, from a newer Shakedown; this one reads up to ${MIGRATIONS.length}. ` +
      "It was left as it is. Upgrade Shakedown, or choose another store with --store.",
  );
}

function checkedVersion(sqlite: Sqlite.Database, path: string): number {
  opened.add(path);
  const { version, application, tables } = sqlite
    .prepare(
      `SELECT user_version AS version, application_id AS application, (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_user_version, pragma_application_id`,
    )
    .get() as { version: number; application: number; tables: number };
  if (tables > 0 && application !== APPLICATION_ID) {
    throw new StoreError(
      `${path} is another program's database. It was left as it is. Choose another file with --store.`,
    );
  }
  refuseNewer(version, path);
  return version;
}

/** SQLite does not wait for the lock that a change of journal mode needs, and first users may arrive together. */
function enterWal(sqlite: Sqlite.Database, busyTimeoutMs: number): void {
  const deadline = Date.now() + busyTimeoutMs;
  for (;;) {
    try {
      sqlite.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if ((error as { code?: string }).code !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

function migrate(sqlite: Sqlite.Database, path: string): void {
  // Read again under the write lock: another process may have migrated meanwhile.
  for (const migration of MIGRATIONS.slice(checkedVersion(sqlite, path))) sqlite.exec(migration);
  sqlite.pragma(`application_id = ${APPLICATION_ID}`);
  sqlite.pragma(`user_version = ${MIGRATIONS.length}`);
}
