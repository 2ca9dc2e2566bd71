import type { Database } from "./database.js";
import { parseExactJson, stringifyJson } from "./exact-json.js";

export interface FindingRow {
  id: string;
  run: string;
  body: unknown;
}

type Stored = FindingRow & { body: string };

const revive = (row: Stored): FindingRow => ({ ...row, body: parseExactJson(row.body) });

export class Findings {
  constructor(private readonly db: Database) {}

  /** A finding is written when it is first seen, and again as more trials show it. */
  put({ id, run, body }: FindingRow): void {
    const sql =
      "INSERT INTO findings (id, run, body) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET body = excluded.body";
    this.db.run(sql, id, run, stringifyJson(body));
  }

  get(id: string): FindingRow | undefined {
    const row = this.db.get<Stored>("SELECT id, run, body FROM findings WHERE id = ?", id);
    return row && revive(row);
  }

  ofRun(run: string): FindingRow[] {
    return this.db.all<Stored>("SELECT id, run, body FROM findings WHERE run = ? ORDER BY seq", run).map(revive);
  }
}
