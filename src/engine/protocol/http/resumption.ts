import type { IncomingMessage } from "node:http";
import { objectOf } from "../../base/json.js";
import { readStream } from "./client.js";

/** The waits after a refused attempt, where the server names none. The official clients give up after two attempts. */
const BACKOFF_MS = [1000, 1500];
/** The longest that a timer can run. */
const LONGEST_MS = 2 ** 31 - 1;

/** An event stream across its connections: where it has got to, and how long its server wants us to stay away. */
export class ResumableStream {
  lastEventId: string | undefined;
  private retryMs: number | undefined;
  private refusals = 0;
  private lastHadId = false;

  /** `firstMs`: the wait before coming back, where the server names none. */
  constructor(
    private readonly firstMs: number,
    private readonly onMessage: (data: string) => void,
  ) {}

  /** Reads one connection until it ends or breaks. Either may happen at any time, and neither ends the stream. */
  async read(response: IncomingMessage): Promise<void> {
    this.refusals = 0;
    this.lastHadId = false;
    await readStream(
      response,
      ({ id, event = "message", data }) => {
        this.lastEventId = id || this.lastEventId;
        if (id) this.lastHadId = true;
        if (event === "message") this.onMessage(data);
      },
      (ms) => {
        this.retryMs = Math.min(ms, LONGEST_MS);
      },
    ).catch((error: unknown) => {
      // Only the network's errors have a code.
      if (objectOf(error).code === undefined) throw error;
    });
  }

  /** Notes an attempt to come back that brought no stream. */
  refused(): void {
    this.refusals++;
  }

  /**
   * The purpose of the next attempt to fetch a reply. It tells where the official clients would not make it: they
   * forget the id after a connection that brought none, and stop after two refusals.
   */
  get purpose(): string {
    if (!this.lastHadId) return "resume-old-id";
    return this.refusals < BACKOFF_MS.length ? "resume" : "resume-third-try";
  }

  /** The wait before the next attempt; `undefined` once it is time to give up. */
  get waitMs(): number | undefined {
    const ours = [this.firstMs, ...BACKOFF_MS][this.refusals];
    return ours === undefined ? undefined : (this.retryMs ?? ours);
  }
}
