import { Approvals } from "./approvals.js";
import { Conversations } from "./conversations.js";
import { Database } from "./database.js";
import { Events } from "./events.js";
import { Findings } from "./findings.js";
import { Recordings } from "./recordings.js";
import { Retention } from "./retention.js";
import { Runs } from "./runs.js";
import { Trials } from "./trials.js";

/** The evidence store. Opening it makes and migrates it. Callers redact what they write. */
export class Store {
  readonly approvals: Approvals;
  readonly runs: Runs;
  readonly trials: Trials;
  readonly findings: Findings;
  readonly events: Events;
  readonly recordings: Recordings;
  readonly conversations: Conversations;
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
    this.conversations = new Conversations(this.db);
    this.retention = new Retention(this.db);
  }

  transaction<T>(work: () => T): T {
    return this.db.transaction(work);
  }

  /** It cannot be written, so this is a copy of it as it was when it was opened. */
  get isCopy(): boolean {
    return this.db.isCopy;
  }

  amend<T>(work: () => T): T {
    return this.db.amend(work);
  }

  snapshot<T>(work: () => T): T {
    return this.db.snapshot(work);
  }

  /** Differs whenever anything has been written since, by any process. */
  revision(): string {
    const sql = "SELECT data_version || '.' || total_changes() AS revision FROM pragma_data_version";
    return this.db.get<{ revision: string }>(sql)?.revision ?? "";
  }

  close(): void {
    this.db.close();
  }
}
