import { MAX_DEPTH } from "../base/document.js";
import { isObject, type JsonObject, mapStrings, nestsDeeper, objectOf, stringifyJson } from "../base/json.js";
import type { Attempt, Event, History, TrialEvent } from "../model/history.js";
import { isResponse } from "../model/mcp.js";
import type { Outcome } from "../protocol/tasks.js";
import type { RunRedactor } from "./run-redactor.js";

/** Per trial. A target that sends more messages than this ends its trial as inconclusive. */
const MAX_MESSAGES = 50_000;
const MAX_MESSAGE_CHARACTERS: number = 128 * 1024 * 1024;
/** Per trial, for stderr and for noise each. Past either, the rest is read and dropped, and the history says so. */
export const MAX_LOG_CHARACTERS: number = 1024 * 1024;
const MAX_LOG_EVENTS = 2000;
const MAX_MESSAGE_DEPTH = 8 * MAX_DEPTH;

/** Takes each event as it happens, with its JSON text. */
export type EventSink = (event: Event, json: string) => void;

/** The call's outcome that a result holds. A task's handle holds none. */
type OutcomeOf = (result: JsonObject) => Outcome | undefined;

/** Writes a trial's history. Events are redacted on the way in, so nothing downstream ever holds a secret. */
export class HistoryWriter {
  private readonly began = performance.now();
  private readonly awaited = new Map<string, { attempt: Attempt; outcomeOf: OutcomeOf }>();
  /** The largest message since the last reading. */
  private largest = { seq: 0, size: 0 };
  private readonly abridged = new Map<string, string>();
  private readonly used = {
    received: { count: 0, size: 0 },
    stderr: { count: 0, size: 0 },
    noise: { count: 0, size: 0 },
  };

  constructor(
    readonly history: History,
    private readonly redactor: RunRedactor,
    private readonly sink: EventSink,
    private readonly abort: (reason: string) => void,
  ) {}

  get seq(): number {
    return this.history.events.length;
  }

  /** Makes the reply to `attempt` part of it, whenever it comes. */
  expect(attempt: Attempt, outcomeOf: OutcomeOf): void {
    this.awaited.set(`${attempt.session}:${attempt.id}`, { attempt, outcomeOf });
  }

  /** From here on, `short` stands for a long text of our own wherever that is sent or comes back. */
  abridge(text: string, short: string): void {
    this.abridged.set(text, short);
  }

  record(whole: TrialEvent): number {
    if (!this.admits(whole)) return this.seq;
    const raw = [...this.abridged].reduce(
      (event, [text, short]) => mapStrings(event, (one) => one.replaceAll(text, short)),
      whole,
    );
    const body = this.redactor.event(raw, this.history);
    const json = stringifyJson(body);
    const event = this.append(body, json);
    if (event.kind === "received") {
      this.noteReply(event);
      this.largest = json.length > this.largest.size ? { seq: event.seq, size: json.length } : this.largest;
    }
    // A large state that we asked for is no flood, however often we ask.
    if (event.kind === "state") {
      if (this.largest.seq > event.after) this.used.received.size -= this.largest.size;
      this.largest = { seq: 0, size: 0 };
    }
    if (raw.kind === "received" || raw.kind === "stderr" || raw.kind === "noise") {
      this.used[raw.kind].count++;
      this.used[raw.kind].size += json.length;
      if (raw.kind !== "received" && !this.admits(raw)) {
        const note: TrialEvent = {
          kind: "stderr",
          session: raw.session,
          text: `[Shakedown keeps no more ${raw.kind} in this trial]\n`,
        };
        this.append(note, stringifyJson(note));
      }
    }
    return event.seq;
  }

  /** Writes the last event. Replies are in the frames already, so an attempt only points at its own. */
  end(): void {
    const { dir, began, calls, ended } = this.history;
    const made = calls.map((call) => ({
      ...call,
      attempts: call.attempts.map(({ reply, ...attempt }) => ({
        ...attempt,
        reply: reply && { seq: reply.seq, error: reply.error },
      })),
    }));
    const event: TrialEvent = this.redactor.value({ kind: "end", dir, began, made, ended });
    if (this.seq > 0) this.append(event, stringifyJson(event));
  }

  private append(body: TrialEvent, json: string): Event {
    const event = { ...body, seq: this.seq + 1, at: Math.round((performance.now() - this.began) * 10) / 10 };
    this.history.events.push(event);
    this.sink(event, json);
    return event;
  }

  private admits(event: TrialEvent): boolean {
    if (event.kind === "stderr" || event.kind === "noise") {
      return this.used[event.kind].count < MAX_LOG_EVENTS && this.used[event.kind].size < MAX_LOG_CHARACTERS;
    }
    if (event.kind === "received" && nestsDeeper(event.message, MAX_MESSAGE_DEPTH)) {
      this.abort(`The target sent a message nested deeper than the limit of ${MAX_MESSAGE_DEPTH} levels.`);
      return false;
    }
    const { count, size } = this.used.received;
    if (count < MAX_MESSAGES && size < MAX_MESSAGE_CHARACTERS) return true;
    this.abort(`The target flooded its output: one trial takes at most ${MAX_MESSAGES} messages or 128 MiB.`);
    return event.kind !== "received" && event.kind !== "sent" && event.kind !== "http";
  }

  private noteReply({ session, message, seq }: Extract<Event, { kind: "received" }>): void {
    const key = `${session}:${message.id}`;
    const awaited = isResponse(message) ? this.awaited.get(key) : undefined;
    if (!awaited) return;
    this.awaited.delete(key);
    const failed = isObject(message.error) || (message.error && !message.result);
    const outcome = failed ? { error: objectOf(message.error) } : awaited.outcomeOf(objectOf(message.result));
    if (outcome) awaited.attempt.reply = { seq, ...outcome };
  }
}
