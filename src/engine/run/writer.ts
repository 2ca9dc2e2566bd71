import { EventWriter } from "../../../store/event-writer.js";
import { newId } from "../../../store/ids.js";
import type { Store } from "../../../store/store.js";
import type { TrialLabel, TrialVerdict } from "../../../store/trials.js";
import { objectOf, parseJson, sha256 } from "../base/json.js";
import type { Finding } from "../model/finding.js";
import type { StoreCommandEvent } from "../model/history.js";
import type { RunSummary } from "../model/summary.js";
import type { Scratch } from "../process/scratch.js";
import type { ProvenanceNotes } from "./provenance.js";

/** Of a larger event the store keeps the start, the size and the hash. */
const MAX_EVENT_CHARACTERS: number = 256 * 1024;
/** Once a trial has stored this much, its further events are kept as hashes. */
const MAX_TRIAL_CHARACTERS: number = 16 * 1024 * 1024;
const BATCH_CHARACTERS = 1024 * 1024;

/** Such an answer is kept whole, for the run to be saved as a HAR file. */
const isForwarded = (fields: object | undefined): boolean => objectOf(fields).source === "forward";

export interface TrialWriter {
  id: string;
  /** `json` is an object's text, already redacted. With that object as `fields`, a large one need not be parsed again. */
  event(at: number, kind: string, json: string, fields?: object): void;
  end(verdict: TrialVerdict, reason?: string): void;
}

/** Writes one run to the store, in batches. A failure to write stops the run, and is reported when it ends. */
export class RunWriter {
  /** What the result says besides trials and findings. It is saved with every batch. */
  readonly summary: RunSummary = {};
  failure: unknown;
  /** Of all its trials, those of a search's steps included. */
  readonly failedCleanups: StoreCommandEvent[] = [];
  private writes: Array<() => void> = [];
  private readonly events = new EventWriter();

  constructor(
    readonly id: string,
    readonly store: Store,
    readonly scratch: Scratch,
    private readonly job: { hashesOnly: boolean },
    private readonly controller: { signal: AbortSignal; stop(): void },
    /** Only of a run that could be exported as evidence. */
    readonly provenance?: ProvenanceNotes,
  ) {}

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  trial(label: TrialLabel): TrialWriter {
    const id = newId("t");
    const stream = this.events.open(id);
    const began = performance.now();
    let stored = 0;
    this.provenance?.trialBegins();
    this.writes.push(() => this.store.trials.create(id, this.id, label));
    return {
      id,
      event: (at, kind, json, fields) => {
        if (isFailedCleanup(fields)) this.failedCleanups.push(fields);
        const hashed = this.job.hashesOnly || stored > MAX_TRIAL_CHARACTERS;
        const body = hashed
          ? withoutBody(kind, json, 0, fields)
          : json.length > MAX_EVENT_CHARACTERS && !isForwarded(fields)
            ? withoutBody(kind, json, MAX_EVENT_CHARACTERS, fields)
            : json;
        stored += body.length;
        stream.append(at, kind, body);
        if (this.events.held > BATCH_CHARACTERS) this.flush();
      },
      end: (verdict, reason) => {
        const end = {
          verdict,
          reason: reason === undefined ? null : this.text(reason),
          ms: Math.round(performance.now() - began),
          chain: stream.head(),
        };
        this.writes.push(() => this.store.trials.finish(id, end));
      },
    };
  }

  /** Adds to the summary. */
  summarize(fields: RunSummary): void {
    Object.assign(this.summary, fields);
  }

  finding(id: string, body: Finding): void {
    this.writes.push(() => this.store.findings.put({ id, run: this.id, body }));
  }

  attach(name: string, body: unknown): void {
    this.writes.push(() => this.store.runs.attach(this.id, name, body));
  }

  /** A sentence of ours as it may be stored. What a target wrote is always in double quotes. */
  text(sentence: string): string {
    return this.job.hashesOnly
      ? sentence.replace(/"(?:[^"\\]|\\.)*"/g, (quoted) => `[sha256 ${sha256(quoted).slice(0, 12)}]`)
      : sentence;
  }

  /** Writes what has collected, shows that the run is alive, and stops it if another process has asked for that. */
  flush(): void {
    const { writes, events } = this;
    this.writes = [];
    try {
      if (this.failure) return;
      const stopAsked = events.save(this.store, () => {
        for (const write of writes) write();
        return this.store.runs.heartbeat(this.id, this.summary);
      });
      if (stopAsked) this.controller.stop();
    } catch (error) {
      this.failure = error;
      this.controller.stop();
    } finally {
      events.discard();
    }
  }
}

function isFailedCleanup(event: unknown): event is StoreCommandEvent {
  const { kind, field, problem } = objectOf(event);
  return kind === "command" && field === "cleanup" && problem !== undefined;
}

/** The fields that say what an event was, and never what a target sent or was sent. */
const PLAIN = [
  "session",
  "label",
  "action",
  "code",
  "signal",
  "status",
  "purpose",
  "method",
  "ms",
  "protocol",
  "why",
  "dropped",
  "bytes",
  "calls",
];

function withoutBody(kind: string, json: string, keep: number, fields: object | undefined): string {
  const event = objectOf(fields ?? parseJson(json));
  const { id, method } = objectOf(event.message);
  const plain = Object.fromEntries(PLAIN.map((field) => [field, event[field]]));
  const frame = event.message
    ? { request: typeof id === "number" ? id : undefined, method: method && String(method).slice(0, 64) }
    : {};
  return JSON.stringify({
    kind,
    ...plain,
    ...frame,
    size: json.length,
    sha256: sha256(json),
    start: json.slice(0, keep) || undefined,
  });
}
