import { StoreError } from "./error.js";
import type { EventRow, Events } from "./events.js";
import { parseExactJson } from "./exact-json.js";

/** A short stream stays in memory whole. Of a long one, what was read first does. */
const KEPT_CHARACTERS = 2 * 1024 * 1024;

/** An event's fields with its stamp. */
export type ReadEvent = Record<string, unknown> & Pick<EventRow, "seq" | "at" | "kind">;

function revive({ seq, at, kind, body }: EventRow): ReadEvent {
  try {
    return { ...(parseExactJson(body) as object), seq, at, kind };
  } catch {
    // The chain's check tells of it.
    return { seq, at, kind };
  }
}

/** Reads one stream's events, as far as it went when this was made, in memory that does not grow with it. */
export class StreamReader {
  /** The stamp of its last event. */
  readonly last: Pick<EventRow, "seq" | "at">;
  private readonly kept = new Map<number, ReadEvent>();
  private keptCharacters = 0;
  private latest: ReadEvent | undefined;

  constructor(
    private readonly events: Events,
    readonly stream: string,
  ) {
    this.last = events.last(stream) ?? { seq: 0, at: 0 };
  }

  *each(kinds?: readonly string[], after?: number): Generator<ReadEvent> {
    for (const row of this.events.each(this.stream, kinds, after)) {
      if (row.seq > this.last.seq) return;
      yield this.kept.get(row.seq) ?? this.keep(row);
    }
  }

  get(seq: number): ReadEvent {
    const known = this.latest?.seq === seq ? this.latest : this.kept.get(seq);
    if (known) return known;
    const row = this.events.get(this.stream, seq);
    if (!row) throw new StoreError(`${this.stream} was deleted while it was in use. Record it again.`);
    return this.keep(row);
  }

  private keep(row: EventRow): ReadEvent {
    this.latest = revive(row);
    if (this.keptCharacters + row.body.length <= KEPT_CHARACTERS) {
      this.keptCharacters += row.body.length;
      this.kept.set(row.seq, this.latest);
    }
    return this.latest;
  }
}
