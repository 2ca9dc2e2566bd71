import { EventWriter } from "../../../../store/event-writer.js";
import { newId } from "../../../../store/ids.js";
import type { RecordingStatus, Tags } from "../../../../store/recordings.js";
import type { Store } from "../../../../store/store.js";
import { stringifyJson } from "../../base/json.js";
import { isResponse } from "../../model/mcp.js";
import type { TrafficEvent } from "../../model/recording.js";
import { cancelledBy, isFailure, isRequest, isSubscription, toolOf } from "../../protocol/messages.js";
import type { Redactor } from "../../secrets/redactor.js";
import { redactEvent } from "./redact-event.js";

/** Turns a recording's events into redacted, chained rows, and holds them until they are saved. */
export class RecordingBuffer {
  readonly id: string = newId("rec");

  /** Tool calls so far. */
  calls = 0;
  /** The client's unanswered requests, and whether each is a tool call. */
  readonly open: Map<unknown, boolean> = new Map();
  private readonly writer = new EventWriter();
  private readonly stream = this.writer.open(this.id);
  private readonly startedAt = Date.now();

  private failed = 0;
  private tags: Tags | undefined;

  constructor(
    private readonly name: string,
    private readonly mode: string,
    private readonly redactor: Redactor,
  ) {}

  /** Characters not yet saved. */
  get held(): number {
    return this.writer.held;
  }

  add(at: number, event: TrafficEvent): void {
    this.count(event);
    if (event.kind === "start") this.tags = this.redactor.value(event.tags);
    let { kind } = event;
    let body: string;
    try {
      body = stringifyJson(redactEvent(event, this.redactor));
    } catch {
      // What cannot be redacted is not stored, and must not end the traffic either.
      const detail = `A ${kind} event is too large or nests too deeply to record.`;
      kind = "action";
      body = stringifyJson({ kind, action: "left-out", detail });
    }
    this.stream.append(at, kind, body);
  }

  /** All of what is held, or none. After a failure it can be called again. */
  save(store: Store, status: RecordingStatus): void {
    const { id, mode, calls, failed, startedAt, tags } = this;
    this.writer.save(store, () => {
      const name = this.redactor.text(this.name);
      store.recordings.put({ id, name, mode, status, calls, failed, chain: this.stream.head(), startedAt, tags });
    });
  }

  private count(event: TrafficEvent): void {
    if (event.kind === "sent" && isRequest(event.message)) {
      const isCall = toolOf(event.message) !== undefined;
      if (!isSubscription(event.message)) this.open.set(event.message.id, isCall);
      if (isCall) this.calls++;
    } else if (event.kind === "sent") this.open.delete(cancelledBy(event.message));
    else if (event.kind === "received" && isResponse(event.message)) {
      if (this.open.get(event.message.id) && isFailure(event.message)) this.failed++;
      this.open.delete(event.message.id);
    }
  }
}
