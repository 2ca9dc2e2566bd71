import { createHash } from "node:crypto";
import type { Database } from "./database.js";

const BATCH_EVENTS = 200;
const BATCH_CHARACTERS = 256 * 1024;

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
  /** `head` and `length` are those of a stream that is continued. */
  constructor(
    readonly stream: string,
    public head: string = "",
    private length: number = 0,
  ) {}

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
    return this.pageUntil(() => false, stream, after, limit, kinds);
  }

  /** Every event of a stream, or those after one. Only a few are in memory at a time. */
  *each(stream: string, kinds?: readonly string[], after: number = 0): Generator<EventRow> {
    for (let last: number | undefined = after; last !== undefined; ) {
      let characters = 0;
      const isEnough = ({ body }: EventRow): boolean => {
        characters += body.length;
        return characters > BATCH_CHARACTERS;
      };
      const rows: EventRow[] = this.pageUntil(isEnough, stream, last, BATCH_EVENTS, kinds);
      yield* rows;
      last = rows.at(-1)?.seq;
    }
  }

  /** The first or the last of the events that give a trial its shape. However many others there are, none is read. */
  landmarks(stream: string, limit: number, end: "first" | "last"): Array<Pick<EventRow, "seq" | "kind">> {
    const sql = `SELECT seq, kind FROM events INDEXED BY landmarks
      WHERE stream = ? AND kind IN ('start', 'ready', 'state', 'fired', 'paused', 'action', 'exit', 'end')
      ORDER BY seq ${end === "last" ? "DESC" : ""} LIMIT ?`;
    return this.db.all(sql, stream, limit);
  }

  /** The stamp of a stream's last event. */
  last(stream: string): Pick<EventRow, "seq" | "at"> | undefined {
    return this.db.get("SELECT seq, at FROM events WHERE stream = ? ORDER BY seq DESC LIMIT 1", stream);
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

  private pageUntil(
    isEnough: (row: EventRow) => boolean,
    stream: string,
    after: number | undefined,
    limit: number,
    kinds: readonly string[] | undefined,
  ): EventRow[] {
    const wanted = kinds ? JSON.stringify(kinds) : null;
    const sql = `SELECT * FROM events WHERE stream = ? AND seq > ?
      AND (? IS NULL OR kind IN (SELECT value FROM json_each(?))) ORDER BY seq LIMIT ?`;
    return this.db.until(isEnough, sql, stream, after ?? 0, wanted, wanted, limit);
  }
}
