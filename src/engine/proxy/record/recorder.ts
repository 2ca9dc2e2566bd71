import type { RecordingStatus } from "../../../../store/recordings.js";
import { Store } from "../../../../store/store.js";
import { objectOf } from "../../base/json.js";
import { messageOf } from "../../base/user-error.js";
import { until } from "../../base/wait.js";
import { type Header, type Note, RECORDING_VERSION, type TrafficEvent } from "../../model/recording.js";
import { Redactor } from "../../secrets/redactor.js";
import type { Secret } from "../../secrets/values.js";
import { RecordingBuffer } from "./recording-buffer.js";

const RETRY_MS = 250;
/** Each event is saved at once, so that an agent sees the call that just failed. Past this rate they go in batches. */
const SAVES_A_SECOND = 50;
const BATCH_MS = 50;
const LAST_TRY_MS = 2000;
/** What may wait in memory for a store that takes nothing. */
const MAX_HELD_CHARACTERS = 64 * 1024 * 1024;

export interface RecorderOptions {
  storePath: string;
  name: string;
  mode: "proxy" | "replay" | "fork";
  header: Omit<Header, "kind" | "version" | "time">;
  secrets: readonly Secret[];
  warn(text: string): void;
}

/**
 * Records live traffic without ever standing in its way: events are written after they were passed on, the store's
 * lock is never waited for, and what a store does not take is kept and offered again.
 */
export class Recorder {
  private readonly buffer: RecordingBuffer;
  private readonly began = performance.now();
  private queue: Array<[number, TrafficEvent]> = [];
  private store: Store | undefined;
  private status: RecordingStatus = "recording";
  private due = false;
  private retry: NodeJS.Timeout | undefined;
  private problem: unknown;
  private warned = false;
  private closed = false;
  private recent = { second: 0, saves: 0 };

  constructor(private readonly options: RecorderOptions) {
    this.buffer = new RecordingBuffer(options.name, options.mode, new Redactor(options.secrets));
    this.note({ kind: "start", version: RECORDING_VERSION, time: new Date().toISOString(), ...options.header });
  }

  get id(): string {
    return this.buffer.id;
  }

  /** Whether the client still waits for an answer. */
  get awaited(): boolean {
    this.drain();
    return this.buffer.open.size > 0;
  }

  readonly note: Note = (event) => {
    if (this.status !== "recording") return;
    this.queue.push([Math.round((performance.now() - this.began) * 10) / 10, event]);
    // In a burst the next batch takes it, so that redacting and hashing stay out of the way of each call.
    if (this.due || this.retry) return;
    this.due = true;
    setImmediate(() => {
      this.due = false;
      if (!this.retry) this.flush();
    });
  };

  async close(): Promise<void> {
    this.drain();
    if (this.status === "recording") this.status = "finished";
    await until(() => this.save() || !this.isBusy, LAST_TRY_MS);
    this.closed = true;
    clearTimeout(this.retry);
    if (this.problem) this.options.warn(`The recording was not saved in full. ${messageOf(this.problem)}`);
    this.store?.close();
  }

  private get isBusy(): boolean {
    return /^SQLITE_(BUSY|LOCKED)/.test(String(objectOf(objectOf(this.problem).cause).code));
  }

  private drain(): void {
    const { queue } = this;
    this.queue = [];
    for (const [at, event] of queue) this.buffer.add(at, event);
    if (!this.problem || this.buffer.held <= MAX_HELD_CHARACTERS || this.status !== "recording") return;
    this.status = "incomplete";
    this.options.warn(`Recording has stopped; the traffic goes on. ${messageOf(this.problem)}`);
  }

  private flush(): void {
    this.retry = undefined;
    this.drain();
    if (this.closed || (this.buffer.held === 0 && !this.problem)) return;
    const second = Math.floor(performance.now() / 1000);
    this.recent = { second, saves: this.recent.second === second ? this.recent.saves + 1 : 1 };
    const saved = this.save();
    if (saved && this.recent.saves < SAVES_A_SECOND) return;
    this.retry = setTimeout(() => this.flush(), saved ? BATCH_MS : RETRY_MS).unref();
    if (saved || this.warned || this.isBusy) return;
    this.warned = true;
    this.options.warn(`Nothing is being recorded; the traffic goes on. ${messageOf(this.problem)}`);
  }

  private save(): boolean {
    try {
      this.store ??= new Store(this.options.storePath, 0);
      this.buffer.save(this.store, this.status);
      this.problem = undefined;
    } catch (error) {
      this.problem = error;
    }
    return this.problem === undefined;
  }
}
