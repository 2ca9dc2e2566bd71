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
  | "stop-reading"
  | "resume-reading";

export interface HttpExchange {
  method: string;
  /** Why it was sent: `request`, `notification`, `listen`, or the name of a fault's probe. */
  purpose: string;
  status: number;
  contentType?: string;
  sessionId?: string;
  /** The body, where it was not a message. */
  text?: string;
}

/** What is seen of one session: one process or connection. */
export type WireEvent =
  | { kind: "start"; command?: string; url?: string }
  | { kind: "ready"; ms: number; protocol: string }
  | { kind: "sent"; message: JsonObject }
  | { kind: "garbage"; text: string }
  | { kind: "received"; message: JsonObject; dropped?: boolean }
  | { kind: "noise"; text: string; problem?: string }
  | { kind: "stderr"; text: string }
  | ({ kind: "http" } & HttpExchange)
  | { kind: "action"; action: Action; detail?: string }
  /** A request that we were still waiting for got no answer: time ran out, or its stream or pipe closed. */
  | { kind: "silence"; id: RequestId; method: string; tool?: string; why: "timeout" | "closed"; ms: number }
  | { kind: "exit"; code: number | null; signal: string | null }
  /** A server that we did not start stopped taking connections. */
  | { kind: "unreachable"; error: string }
  | { kind: "linger"; ms: number; processes: string[]; ownRequestPending: boolean };

/** Records an event and returns its number in the history. */
export type RecordEvent = (event: WireEvent) => number;

/** Ends a trial without a verdict. The message is the reason that the user reads. */
export class Inconclusive extends Error {}

/** Ends a trial whose fault turns out to have nothing to act on. */
export class Skipped extends Error {}
