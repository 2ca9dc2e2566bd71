import type { Database } from "./database.js";
import { parseExactJson, stringifyJson } from "./exact-json.js";

export interface ApprovalRow {
  digest: string;
  /** Binds the row to one user, machine and project root. */
  seal: string;
  /** `asked`: a client wanted it, and no person has answered. `host-declined`: its host said no, and no person did. */
  decision: "asked" | "host-declined" | "approved" | "declined" | "used";
  by: string;
  user: string;
  /** What was planned, so that a later process can read it again. */
  source: unknown;
}

export class Approvals {
  constructor(private readonly db: Database) {}

  put(row: ApprovalRow): void {
    this.db.run(
      "INSERT OR REPLACE INTO approvals (digest, seal, decision, given_by, user, source, at) VALUES (?, ?, ?, ?, ?, ?, ?)",
      row.digest,
      row.seal,
      row.decision,
      row.by,
      row.user,
      stringifyJson(row.source),
      Date.now(),
    );
  }

  get(digest: string, seal: string): ApprovalRow | undefined {
    const row = this.db.get<ApprovalRow & { source: string }>(
      "SELECT digest, seal, decision, given_by AS by, user, source FROM approvals WHERE digest = ? AND seal = ?",
      digest,
      seal,
    );
    return row && { ...row, source: parseExactJson(row.source) };
  }

  /** Notes that a person's answer is wanted now, and keeps what a client or a host has said. The next `put` ends the wait. */
  ask(digest: string, seal: string): void {
    this.db.run("UPDATE approvals SET asked_at = ? WHERE digest = ? AND seal = ?", Date.now(), digest, seal);
  }

  /** Those that a client wanted and no person has decided, the newest first. */
  undecided(): Array<Pick<ApprovalRow, "digest" | "seal"> & { at: number }> {
    return this.db.all(
      `SELECT digest, seal, coalesce(asked_at, at) AS at FROM approvals
       WHERE decision IN ('asked', 'host-declined') OR asked_at IS NOT NULL ORDER BY 3 DESC`,
    );
  }

  seals(): Array<Pick<ApprovalRow, "digest" | "seal">> {
    return this.db.all("SELECT digest, seal FROM approvals");
  }

  /** Moves a row, and never copies it: a single-run approval must stay one. */
  reseal(digest: string, from: string, to: string): void {
    this.db.run("UPDATE OR REPLACE approvals SET seal = ? WHERE digest = ? AND seal = ?", to, digest, from);
  }

  /** Uses up a single-run approval. Of several processes that try at once, one gets true. */
  use(digest: string, seal: string): boolean {
    const sql = "UPDATE approvals SET decision = 'used' WHERE digest = ? AND seal = ? AND decision = 'approved'";
    return this.db.run(sql, digest, seal) === 1;
  }
}
