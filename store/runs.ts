import { hostname } from "node:os";
import type { Database } from "./database.js";
import { parseExactJson, stringifyJson } from "./exact-json.js";
import { newId } from "./ids.js";

type RunStatus = "running" | "finished" | "stopped" | "interrupted";

export interface NewRun {
  kind: string;
  digest: string;
  title: string;
  plan: unknown;
  approvedBy: string;
  seal: string;
}

export interface RunRow extends NewRun {
  seq: number;
  id: string;
  status: RunStatus;
  verdict: string | null;
  summary: unknown;
  evidence: string | null;
  startedAt: number;
  /** When the run ended, or was last known to be alive. */
  seenAt: number;
}

export interface RunSearch {
  /** In its id, digest, target or file, or in one of its findings. Case does not count. */
  text?: string;
  kind?: string;
  verdicts?: readonly string[];
}

type Stored = RunRow & { plan: string; summary: string; host: string; pid: number };

/** A live run reports several times a second. Silence this long means that its process id was reused. */
const SILENCE_MS = 60_000;

/** A real seal is a hash, so an imported run never counts as one that was approved here. */
const IMPORTED = "imported";

const SELECT = `SELECT seq, id, kind, digest, title, plan, approved_by AS approvedBy, seal, status, verdict, summary,
  evidence, host, pid, started_at AS startedAt, seen_at AS seenAt FROM runs`;

export class Runs {
  constructor(private readonly db: Database) {}

  create(run: NewRun): string {
    const id = newId("r");
    this.insert(id, run, Date.now());
    return id;
  }

  /** Adds a run that ended in another store. */
  import(run: Omit<RunRow, "seq" | "seal" | "approvedBy">): void {
    this.insert(run.id, { ...run, seal: IMPORTED, approvedBy: IMPORTED }, run.startedAt);
    this.finish(run.id, run, run.seenAt);
  }

  private insert(id: string, run: NewRun, now: number): void {
    this.db.run(
      `INSERT INTO runs (id, kind, digest, title, plan, approved_by, seal, status, summary, host, pid, started_at, seen_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, 'running', '{}', ?, ?, ?, ?)`,
      id,
      run.kind,
      run.digest,
      run.title,
      stringifyJson(run.plan),
      run.approvedBy,
      run.seal,
      hostname(),
      process.pid,
      now,
      now,
    );
  }

  /** Shows that the run is alive and saves what it knows so far. Returns whether anyone asked it to stop. */
  heartbeat(id: string, summary: unknown): boolean {
    const sql = "UPDATE runs SET seen_at = ?, summary = ? WHERE id = ? RETURNING stop_requested AS stop";
    return this.db.get<{ stop: number }>(sql, Date.now(), stringifyJson(summary), id)?.stop === 1;
  }

  finish(id: string, end: Pick<RunRow, "status" | "verdict" | "summary" | "evidence">, at: number = Date.now()): void {
    this.db.run(
      "UPDATE runs SET status = ?, verdict = ?, summary = ?, evidence = ?, seen_at = ? WHERE id = ?",
      end.status,
      end.verdict,
      stringifyJson(end.summary),
      end.evidence,
      at,
      id,
    );
  }

  requestStop(id: string): void {
    this.db.run("UPDATE runs SET stop_requested = 1 WHERE id = ? AND status = 'running'", id);
  }

  get(id: string): RunRow | undefined {
    const row = this.db.get<Stored>(`${SELECT} WHERE id = ?`, id);
    return row && revive(row);
  }

  /** The live runs of a digest under this seal, in any process, but for those that have been asked to stop. */
  running(digest: string, seal: string): RunRow[] {
    return this.db
      .all<Stored>(
        `${SELECT} WHERE digest = ? AND seal = ? AND status = 'running' AND stop_requested = 0`,
        digest,
        seal,
      )
      .map(revive)
      .filter((run) => run.status === "running");
  }

  /** Newest first. `after` is the `seq` of the last row already seen. */
  page(after: number | undefined, limit: number): RunRow[] {
    const sql = `${SELECT} WHERE seq < ? ORDER BY seq DESC LIMIT ?`;
    return this.db.all<Stored>(sql, after ?? Number.MAX_SAFE_INTEGER, limit).map(revive);
  }

  /** As `page`. A run with no verdict yet, or none ever, fits any `verdicts`. */
  search({ text = "", kind, verdicts }: RunSearch, after: number | undefined, limit: number): RunRow[] {
    const sql = `${SELECT} WHERE seq < @after AND (@kind IS NULL OR kind = @kind)
      AND (@verdicts IS NULL OR verdict IS NULL OR verdict IN (SELECT value FROM json_each(@verdicts)))
      AND (instr(lower(concat_ws(' ', id, digest, title, summary ->> 'target', summary ->> 'server', summary ->> 'file',
          (SELECT body ->> 'file' FROM attachments WHERE run = runs.id AND name = 'origin'))), lower(@text))
        OR EXISTS (SELECT 1 FROM findings WHERE run = runs.id
          AND instr(lower(concat_ws(' ', id, body ->> 'fingerprint', body ->> 'faults', body ->> 'summary')), lower(@text))))
      ORDER BY seq DESC LIMIT @limit`;
    const narrowing = { text, kind: kind ?? null, verdicts: verdicts ? stringifyJson(verdicts) : null };
    return this.db.all<Stored>(sql, { ...narrowing, after: after ?? Number.MAX_SAFE_INTEGER, limit }).map(revive);
  }

  /** The one that started last comes first, whenever it was imported. */
  ofDigest(digest: string): RunRow[] {
    return this.db.all<Stored>(`${SELECT} WHERE digest = ? ORDER BY started_at DESC, seq DESC`, digest).map(revive);
  }

  /** Oldest first. */
  ofKinds(kinds: readonly string[]): RunRow[] {
    const sql = `${SELECT} WHERE kind IN (SELECT value FROM json_each(?)) ORDER BY seq`;
    return this.db.all<Stored>(sql, stringifyJson(kinds)).map(revive);
  }

  /** Keeps something too large for the summary, such as the target's tool list. */
  attach(id: string, name: string, body: unknown): void {
    this.db.run("INSERT OR REPLACE INTO attachments (run, name, body) VALUES (?, ?, ?)", id, name, stringifyJson(body));
  }

  detach(id: string, name: string): void {
    this.db.run("DELETE FROM attachments WHERE run = ? AND name = ?", id, name);
  }

  attachment(id: string, name: string): unknown {
    const row = this.db.get<{ body: string }>("SELECT body FROM attachments WHERE run = ? AND name = ?", id, name);
    return row && parseExactJson(row.body);
  }
}

function revive({ host, pid, ...row }: Stored): RunRow {
  const dead =
    row.status === "running" && (Date.now() - row.seenAt > SILENCE_MS || (host === hostname() && !isAlive(pid)));
  return {
    ...row,
    status: dead ? "interrupted" : row.status,
    plan: parseExactJson(row.plan),
    summary: parseExactJson(row.summary),
  };
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
