import { hostname } from "node:os";
import type { Database } from "./database.js";
import { isAlive } from "./runs.js";

/** `incomplete`: the traffic went on after the recording had to stop. `interrupted`: its process died. */
export type RecordingStatus = "recording" | "finished" | "incomplete" | "interrupted";

export interface RecordingState {
  id: string;
  name: string;
  /** What made it: `proxy`, `replay`, `fork` or `import`. */
  mode: string;
  status: RecordingStatus;
  /** Tool calls, and how many of them were answered with an error. */
  calls: number;
  failed: number;
  /** The hash of its last event. */
  chain: string;
  startedAt: number;
}

export type RecordingRow = RecordingState & { seq: number };

type Stored = RecordingRow & { host: string; pid: number };

const SELECT =
  "SELECT seq, id, name, mode, status, calls, failed, chain, host, pid, started_at AS startedAt FROM recordings";

function revive({ host, pid, ...row }: Stored): RecordingRow {
  const dead = row.status === "recording" && host === hostname() && !isAlive(pid);
  return dead ? { ...row, status: "interrupted" } : row;
}

export class Recordings {
  constructor(private readonly db: Database) {}

  /** Call it in the transaction that appends the events, so that `chain` always matches them. */
  put({ id, name, mode, status, calls, failed, chain, startedAt }: RecordingState): void {
    this.db.run(
      `INSERT INTO recordings (id, name, mode, status, calls, failed, chain, host, pid, started_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
       SET status = excluded.status, calls = excluded.calls, failed = excluded.failed, chain = excluded.chain`,
      ...[id, name, mode, status, calls, failed, chain, hostname(), process.pid, startedAt],
    );
  }

  /** By id, or else the newest of that name.  */
  find(idOrName: string): RecordingRow | undefined {
    const sql = `${SELECT} WHERE id = ? OR name = ? ORDER BY id = ? DESC,  seq DESC LIMIT 1`;
    const row = this.db.get<Stored>(sql, idOrName, idOrName, idOrName);
    return row && revive(row);
  }

  /** Newest first. `after` is the `seq` of the last row already seen. */
  page(after: number | undefined, limit: number): RecordingRow[] {
    const sql = `${SELECT} WHERE seq < ? ORDER BY seq DESC LIMIT ?`;
    return this.db.all<Stored>(sql, after ?? Number.MAX_SAFE_INTEGER, limit).map(revive);
  }
}
