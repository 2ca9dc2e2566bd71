import { hostname } from "node:os";
import type { Database } from "./database.js";
import { isAlive } from "./runs.js";

/** `incomplete`: the traffic went on after the recording had to stop. `interrupted`: its process died. */
export type RecordingStatus = "recording" | "finished" | "incomplete" | "interrupted";

export interface RecordingState {
  id: string;
  name: string;
  /** What made it: `proxy`, `replay`, `fork` or `import`; or it is a `conversation`. */
  mode: string;
  status: RecordingStatus;
  /** Tool calls, and how many of them were answered with an error. */
  calls: number;
  failed: number;
  /** The hash of its last event. */
  chain: string;
  startedAt: number;
  tags?: Tags;
}

export type Tags = Readonly<Record<string, string>>;

export type RecordingRow = RecordingState & { seq: number };

type Stored = Omit<RecordingRow, "tags"> & { host: string; pid: number; tags: string };

const SELECT =
  "SELECT seq, id, name, mode, status, calls, failed, chain, host, pid, started_at AS startedAt, tags FROM recordings";

/** Takes `NAME=value`. */
const HAS_TAG = "EXISTS (SELECT 1 FROM json_each(tags) WHERE key || '=' || value = ?)";

function revive({ host, pid, tags, ...fields }: Stored): RecordingRow {
  const row = { ...fields, tags: tags === "{}" ? undefined : (JSON.parse(tags) as Tags) };
  const dead = row.status === "recording" && host === hostname() && !isAlive(pid);
  return dead ? { ...row, status: "interrupted" } : row;
}

export class Recordings {
  constructor(private readonly db: Database) {}

  /** Call it in the transaction that appends the events, so that `chain` always matches them. */
  put({ id, name, mode, status, calls, failed, chain, startedAt, tags = {} }: RecordingState): void {
    this.db.run(
      `INSERT INTO recordings (id, name, mode, status, calls, failed, chain, host, pid, started_at, tags)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
       SET status = excluded.status, calls = excluded.calls, failed = excluded.failed, chain = excluded.chain`,
      ...[id, name, mode, status, calls, failed, chain, hostname(), process.pid, startedAt, JSON.stringify(tags)],
    );
  }

  /** By id; or else the newest of that name; or else the newest with that tag, given as `NAME=value`. */
  find(idOrName: string): RecordingRow | undefined {
    const sql = `${SELECT} WHERE id = ? OR name = ? ORDER BY id = ? DESC, seq DESC LIMIT 1`;
    const row = this.db.get<Stored>(sql, idOrName, idOrName, idOrName);
    return row ? revive(row) : idOrName.includes("=") ? this.page(undefined, 1, idOrName)[0] : undefined;
  }

  /** Newest first. `after` is the `seq` of the last row already seen. */
  page(after: number | undefined, limit: number, tag: string | null = null): RecordingRow[] {
    const sql = `${SELECT} WHERE seq < ? AND (? IS NULL OR ${HAS_TAG}) ORDER BY seq DESC LIMIT ?`;
    return this.db.all<Stored>(sql, after ?? Number.MAX_SAFE_INTEGER, tag, tag, limit).map(revive);
  }

  /** Those of live servers that were going on at some time between these two. */
  proxiedBetween(from: number, to: number): RecordingRow[] {
    const lastAt = "(SELECT at FROM events WHERE stream = recordings.id ORDER BY seq DESC LIMIT 1)";
    const sql = `${SELECT} WHERE mode = 'proxy' AND started_at <= ? AND started_at + ${lastAt} >= ? ORDER BY seq`;
    return this.db.all<Stored>(sql, to, from).map(revive);
  }
}
