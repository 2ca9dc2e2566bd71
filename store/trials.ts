import type { Database } from "./database.js";

export type TrialVerdict = "pass" | "fail" | "inconclusive" | "skipped";

/** What a trial is a trial of. */
export interface TrialLabel {
  scenario?: string;
  fault?: string;
  control?: string;
  variant?: string;
  round?: number;
  /** In a search: the candidate or revision that was tried. */
  step?: string;
}

export interface TrialEnd {
  verdict: TrialVerdict;
  reason: string | null;
  ms: number;
  /** The hash of its last event. */
  chain: string;
}

/** The fields of `TrialEnd` are null while the trial runs, and for ever if its process died. */
export type TrialRow = { seq: number; id: string; run: string; label: TrialLabel } & {
  [Field in keyof TrialEnd]: TrialEnd[Field] | null;
};

type Stored = Omit<TrialRow, "label"> & { label: string };

const revive = (row: Stored): TrialRow => ({ ...row, label: JSON.parse(row.label) });

export class Trials {
  constructor(private readonly db: Database) {}

  create(id: string, run: string, label: TrialLabel): void {
    this.db.run("INSERT INTO trials (id, run, label) VALUES (?, ?, ?)", id, run, JSON.stringify(label));
  }

  finish(id: string, end: Pick<TrialRow, keyof TrialEnd>): void {
    const sql = "UPDATE trials SET verdict = ?, reason = ?, ms = ?, chain = ? WHERE id = ?";
    this.db.run(sql, end.verdict, end.reason, end.ms, end.chain, id);
  }

  get(id: string): TrialRow | undefined {
    const row = this.db.get<Stored>("SELECT * FROM trials WHERE id = ?", id);
    return row && revive(row);
  }

  page(run: string, after: number | undefined, limit: number): TrialRow[] {
    const sql = "SELECT * FROM trials WHERE run = ? AND seq > ? ORDER BY seq LIMIT ?";
    return this.db.all<Stored>(sql, run, after ?? 0, limit).map(revive);
  }

  /** Every trial of a run, read a page at a time. */
  *each(run: string): Generator<TrialRow> {
    for (let rows = this.page(run, undefined, 500); rows.length > 0; rows = this.page(run, rows.at(-1)?.seq, 500)) {
      yield* rows;
    }
  }

  /** Trials that have ended, by verdict. */
  count(run: string): Record<TrialVerdict, number> {
    const counts = { pass: 0, fail: 0, inconclusive: 0, skipped: 0 };
    const sql = "SELECT verdict, count(*) AS count FROM trials WHERE run = ? AND verdict IS NOT NULL GROUP BY verdict";
    for (const row of this.db.all<{ verdict: TrialVerdict; count: number }>(sql, run)) counts[row.verdict] = row.count;
    return counts;
  }
}
