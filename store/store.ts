import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { Approvals } from "./approvals.js";
import { Database } from "./database.js";
import { Events } from "./events.js";
import { Findings } from "./findings.js";
import { Recordings } from "./recordings.js";
import { Retention } from "./retention.js";
import { Runs } from "./runs.js";
import { Trials } from "./trials.js";

const FILE = "evidence.db";

/** Where the store lives. `chosen` (from --store or SHAKEDOWN_STORE) names a file, or a folder that exists. */
export function storePath(root: string, chosen: string | undefined): string {
  if (!chosen) return join(root, ".shakedown", FILE);
  const path = resolve(root, chosen);
  try {
    return statSync(path).isDirectory() ? join(path, FILE) : path;
  } catch {
    return path;
  }
}

/** The evidence store. Opening it makes and migrates it. Callers redact what they write. */
export class Store {
  readonly approvals: Approvals;
  readonly runs: Runs;
  readonly trials: Trials;
  readonly findings: Findings;
  readonly events: Events;
  readonly recordings: Recordings;
  readonly retention: Retention;
  private readonly db: Database;

  constructor(
    readonly path: string,
    busyTimeoutMs?: number,
  ) {
    this.db = new Database(path, busyTimeoutMs);
    this.approvals = new Approvals(this.db);
    this.runs = new Runs(this.db);
    this.trials = new Trials(this.db);
    this.findings = new Findings(this.db);
    this.events = new Events(this.db);
    this.recordings = new Recordings(this.db);
    this.retention = new Retention(this.db);
  }

  transaction<T>(work: () => T): T {
    return this.db.transaction(work);
  }

  snapshot<T>(work: () => T): T {
    return this.db.snapshot(work);
  }

  close(): void {
    this.db.close();
  }
}
