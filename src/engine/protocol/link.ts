import type { JsonObject } from "../base/json.js";
import type { RecordEvent } from "../model/event.js";
import type { RequestId, ToolInfo } from "../model/mcp.js";

/** In the error of an `unreachable` event where nothing listens on the port any more. */
export const REFUSED = "ECONNREFUSED";

/** Carries messages to and from a target over one transport. */
export interface Link {
  /** Resolves once the message is on its way, in order. Never rejects: a failure reaches the listener. */
  send(message: JsonObject): Promise<void>;
  /** Sends text that need not be a message. */
  sendText(text: string): Promise<void>;
  /** Goes away as a well-behaved client does. */
  close(): Promise<void>;
  /** Lets go of everything at once. */
  destroy(): void;
}

/** What a link reports to, and asks of, its session. */
export interface Listener {
  record: RecordEvent;
  /** The revision in use, once it is known. */
  readonly protocol: string | undefined;
  readonly tools: readonly ToolInfo[];
  /** How long the target may take to answer. */
  readonly timeoutMs: number;
  /** `batched`: it came inside an array. */
  message(message: JsonObject, batched?: boolean): void;
  /** Whether a request's reply is still waited for. */
  awaits(id: RequestId): boolean;
  /** The target has told us to come back for a reply no sooner than this. That wait is not held against it. */
  deferred(id: RequestId, ms: number): void;
  /** Whether a message only tries something out, so that a refusal is an answer and no lack of a credential. */
  isProbe(message: JsonObject): boolean;
  /** The transport refused one request, or (with no `error`) closed its stream unanswered. */
  failed(id: RequestId, error?: JsonObject): void;
  /** Nothing listens on the port any more. */
  refused(): void;
  /** Nothing more can arrive. */
  closed(): void;
  /** The trial cannot go on. */
  abort(reason: string): void;
}
