import type { JsonObject } from "../base/json.js";
import type { RequestId } from "./mcp.js";

/** Something that we did to a target. After the first four, it may exit without that being a crash. */
export type Action =
  | "leave"
  | "kill"
  | "signal"
  | "limit-files"
  | "freeze"
  | "thaw"
  | "cancel"
  | "cut-stream"
  /** One client of several ended its session. */
  | "disconnect"
  | "split-writes"
  | "stop-reading"
  | "resume-reading";

/** Too Many Requests and Service Unavailable: a limit that is meant, and is said. */
export const BUSY_STATUSES: readonly number[] = [429, 503];

interface HttpExchange {
  method: string;
  /** Why it was sent: `request`, `notification`, `listen`, or the name of a fault's probe. */
  purpose: string;
  /** The method of the message that was posted, where the response held no messages. */
  posted?: string;
  /** 0 where no response came. */
  status: number;
  contentType?: string;
  sessionId?: string;
  /** The body, where it was not a message. */
  text?: string;
}

/** An event's place in its trial or recording: `seq` counts from 1, and `at` is in milliseconds since that began. */
export interface Stamp {
  seq: number;
  at: number;
}

// The events that mean the same in a server's trial, a command's trial and a recording.
export type StartEvent = { kind: "start"; command?: string; url?: string };
/** By the client, to the server. */
export type SentEvent = { kind: "sent"; message: JsonObject };
export type ReceivedEvent = { kind: "received"; message: JsonObject };
/** Text where only messages belong. */
export type NoiseEvent = { kind: "noise"; text: string };
export type StderrEvent = { kind: "stderr"; text: string };
export type ActionEvent<Name extends string = Action> = { kind: "action"; action: Name; detail?: string };
export type ExitEvent = { kind: "exit"; code: number | null; signal: string | null };

/** What is seen of one session: one process or connection. */
export type WireEvent =
  /** `reused`: an earlier trial started it, and this and `ready` tell of that start. */
  | (StartEvent & { reused?: true })
  /** `limitMs`: the plan's own limit for a slow start. `busyMs`: of a start over the limit, what a busy machine cost it. */
  | { kind: "ready"; ms: number; protocol: string; limitMs?: number; busyMs?: number }
  | SentEvent
  | { kind: "garbage"; text: string }
  | (ReceivedEvent & { dropped?: boolean; batched?: boolean })
  | (NoiseEvent & { problem?: string })
  | StderrEvent
  | ({ kind: "http" } & HttpExchange)
  | ActionEvent
  /**
   * A request that we were still waiting for got no answer: time ran out, or its stream or pipe closed. With `working`,
   * it was the total limit that ran out, while the target showed progress.
   */
  | {
      kind: "silence";
      id: RequestId;
      method: string;
      tool?: string;
      why: "timeout" | "closed";
      ms: number;
      working?: true;
    }
  | ExitEvent
  /** An HTTP server stopped taking connections. */
  | { kind: "unreachable"; error: string }
  | { kind: "linger"; ms: number; processes: string[]; ownRequestPending: boolean }
  /** This system could not do, or see, what the trial needs. `text` is the reason that the user reads. */
  | { kind: "platform-limit"; verdict: "skipped" | "inconclusive"; text: string };

/** Records an event and returns its number in the history. */
export type RecordEvent = (event: WireEvent) => number;

/** Ends a trial without a verdict. The message is the reason that the user reads. */
export class Inconclusive extends Error {}

/** Ends a trial whose fault turns out to have nothing to act on. */
export class Skipped extends Error {}
