import { statSync } from "node:fs";
import type { Database } from "./database.js";

/** Deleting evidence. Approvals are not evidence, and stay. */
export class Retention {
  constructor(private readonly db: Database) {}

  /** Deletes runs and recordings with all that belongs to them: every one, or none. */
  remove(ids: readonly string[]): void {
    this.db.transaction(() => {
      for (const id of ids) {
        this.db.run("DELETE FROM events WHERE stream IN (SELECT id FROM trials WHERE run = ?)", id);
        this.db.run("DELETE FROM events WHERE stream = ?", id);
        this.db.run("DELETE FROM runs WHERE id = ?", id);
        this.db.run("DELETE FROM recordings WHERE id = ?", id);
      }
    });
  }

  /** How many of each the store holds. A conversation does not count as a recording. */
  counts(): Record<"runs" | "findings" | "recordings" | "conversations", number> {
    const rowsIn = (table: string): number => this.db.get<{ n: number }>(`SELECT count(*) AS n FROM ${table}`)?.n ?? 0;
    const conversations = rowsIn("conversations");
    const recordings = rowsIn("recordings") - conversations;
    return { runs: rowsIn("runs"), findings: rowsIn("findings"), recordings, conversations };
  }

  compact(): void {
    this.db.compact();
  }

  /** The room that the store takes on disk, its log included. */
  bytes(): number {
    const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    return sizeOf(this.db.path) + sizeOf(`${this.db.path}-wal`);
  }
}
