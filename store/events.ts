import { createHash } from "node:crypto";
import type { Database } from "./database.js";

export interface EventRow {
  /** The trial or recording that the event belongs to. */
  stream: string;
  /** From 1 within the stream. */
  seq: number;
  /** Milliseconds since the stream began. */
  at: number;
  kind: string;
  /** JSON text, exactly as it was hashed. */
  body: string;
  hash: string;
}

function link(previous: string, event: Omit<EventRow, "hash">): string {
  return createHash("sha256")
    .update(`${previous}\n${event.stream}\n${event.seq}\n${event.at}\n${event.kind}\n${event.body}`)
    .digest("hex");
}

/** Numbers and hashes the events of one stream, each hash covering all that came before. */
export class Chain {
  head = "";
  private length = 0;

  constructor(readonly stream: string) {}

  next(at: number, kind: string, body: string): EventRow {
    const event = { stream: this.stream, seq: ++this.length, at, kind, body };
    this.head = link(this.head, event);
    return { ...event, hash: this.head };
  }
}

export class Events {
  constructor(private readonly db: Database) {}

  append(events: readonly EventRow[]): void {
    const sql = "INSERT INTO events (stream, seq, at, kind, body, hash) VALUES (?, ?, ?, ?, ?, ?)";
    this.db.transaction(() => {
      for (const { stream, seq, at, kind, body, hash } of events) this.db.run(sql, stream, seq, at, kind, body, hash);
    });
  }

  get(stream: string, seq: number): EventRow | undefined {
    return this.db.get<EventRow>("SELECT * FROM events WHERE stream = ? AND seq = ?", stream, seq);
  }

  page(stream: string, after: number | undefined, limit: number, kinds?: readonly string[]): EventRow[] {
    const wanted = kinds ? JSON.stringify(kinds) : null;
    return this.db.all<EventRow>(
      `SELECT * FROM events WHERE stream = ? AND seq > ?
       AND (? IS NULL OR kind IN (SELECT value FROM json_each(?))) ORDER BY seq LIMIT ?`,
      stream,
      after ?? 0,
      wanted,
      wanted,
      limit,
    );
  }

  /** Every event of a stream, read a page at a time. */
  *each(stream: string, kinds?: readonly string[]): Generator<EventRow> {
    let rows = this.page(stream, undefined, 200, kinds);
    for (; rows.length > 0; rows = this.page(stream, rows.at(-1)?.seq, 200, kinds)) yield* rows;
  }

  /** The number of the first event that was altered or removed, given the last hash if it is known. */
  firstAltered(stream: string, head?: string): number | undefined {
    let previous = "";
    let seq = 1;
    for (const event of this.each(stream)) {
      if (event.hash !== link(previous, event)) return seq;
      previous = event.hash;
      seq++;
    }
    return head === undefined || head === previous ? undefined : seq;
  }
}
