import { isObject, type JsonObject, objectOf } from "../base/json.js";
import { VERSION } from "../base/version.js";
import type { RecordEvent } from "../model/event.js";
import { isModern, isResponse, META, type RequestId, type ToolInfo } from "../model/mcp.js";
import type { Redactor } from "../secrets/redactor.js";
import type { Link, Listener } from "./link.js";
import { toolOf } from "./messages.js";

const TICKS = 50;

export const CLIENT_INFO: JsonObject = { name: "shakedown", version: VERSION };

/** An error is already redacted. A result is as it came, because a later call may need a value from it. */
export type Answer =
  | { kind: "result"; result: JsonObject }
  | { kind: "error"; error: JsonObject }
  | { kind: "none"; why: "timeout" | "closed" | "abandoned" };

export interface RequestOptions {
  timeoutMs?: number;
  /** The reply is marked as dropped: the client in the story never sees it. */
  drop?: boolean;
  /** Silence is not recorded, because the target is free not to answer. */
  optional?: boolean;
}

export interface Request {
  id: RequestId;
  /** The number of its `sent` event. */
  seq: number;
  sent: Promise<void>;
  /** Never rejects, and always settles within the time limit. */
  answer: Promise<Answer>;
  /** Stops waiting. */
  abandon(): void;
}

export interface PeerOptions {
  record: RecordEvent;
  abort(reason: string): void;
  redactor: Redactor;
  timeoutMs: number;
  /** Declare roots, sampling and elicitation, and then answer none of them. */
  ignoreRequests?: boolean;
}

/** Our side of a JSON-RPC conversation: numbers requests, matches replies, and refuses the target's own requests. */
export class Peer implements Listener {
  protocol: string | undefined;
  tools: ToolInfo[] = [];
  link: Link | undefined;
  isClosed = false;
  /** The target's own requests that we have left unanswered. */
  readonly ignored = new Set<unknown>();
  hasIgnored = false;
  readonly record: RecordEvent;
  readonly abort: (reason: string) => void;
  readonly capabilities: JsonObject;
  private readonly waiting = new Map<unknown, { settle(answer: Answer): void; drop?: boolean }>();
  /** From 1, because the 1.x SDK ignores a cancel of request 0. */
  private nextId = 1;
  private held = false;

  constructor(private readonly options: PeerOptions) {
    this.record = options.record;
    this.abort = options.abort;
    this.capabilities = options.ignoreRequests ? { roots: {}, sampling: {}, elicitation: {} } : {};
  }

  /** A request as the revision in use wants it. */
  compose(
    method: string,
    params: JsonObject = {},
    protocol: string | undefined = this.protocol,
  ): JsonObject & { id: number } {
    const id = this.nextId++;
    const modern = { [META.version]: protocol, [META.capabilities]: this.capabilities, [META.client]: CLIENT_INFO };
    const meta = { ...(method === "tools/call" ? { progressToken: id } : {}), ...(isModern(protocol) ? modern : {}) };
    return { jsonrpc: "2.0", id, method, params: Object.keys(meta).length > 0 ? { ...params, _meta: meta } : params };
  }

  request(method: string, params?: JsonObject, options?: RequestOptions): Request {
    return this.dispatch(this.compose(method, params), options);
  }

  dispatch(message: JsonObject & { id: RequestId }, options: RequestOptions = {}): Request {
    const { id } = message;
    const began = performance.now();
    const answer = new Promise<Answer>((resolve) => {
      const settle = (answer: Answer): void => {
        if (!this.waiting.delete(id)) return;
        stopClock();
        if (answer.kind === "none" && answer.why !== "abandoned" && !options.optional) {
          const tool = toolOf(message);
          const ms = Math.round(performance.now() - began);
          this.record({ kind: "silence", id, method: String(message.method), tool, why: answer.why, ms });
        }
        resolve(answer.kind === "error" ? { ...answer, error: this.options.redactor.value(answer.error) } : answer);
      };
      const stopClock = this.countDown(options.timeoutMs ?? this.options.timeoutMs, () =>
        settle({ kind: "none", why: "timeout" }),
      );
      this.waiting.set(id, { settle, drop: options.drop });
    });
    const seq = this.record({ kind: "sent", message });
    const sent = this.link?.send(message) ?? Promise.resolve();
    if (this.isClosed) this.failed(id);
    return { id, seq, sent, answer, abandon: () => this.waiting.get(id)?.settle({ kind: "none", why: "abandoned" }) };
  }

  notify(method: string, params?: JsonObject): Promise<void> {
    return this.post({ jsonrpc: "2.0", method, ...(params ? { params } : {}) });
  }

  async sendGarbage(text: string): Promise<void> {
    this.record({ kind: "garbage", text });
    await this.link?.sendText(text);
  }

  message(message: JsonObject): void {
    // A reply whose id changed type is taken, so that it shows as one broken rule and not as a hang too.
    const waiter = isResponse(message)
      ? (this.waiting.get(message.id) ?? this.waiting.get(Number(message.id)))
      : undefined;
    this.record({ kind: "received", message, dropped: waiter?.drop });
    if (isObject(message.error) || (message.error && !message.result))
      waiter?.settle({ kind: "error", error: objectOf(message.error) });
    else waiter?.settle({ kind: "result", result: objectOf(message.result) });
    if (message.method === "notifications/cancelled") this.ignored.delete(objectOf(message.params).requestId);
    else if (!isResponse(message) && message.id !== undefined && message.id !== null) this.answerTarget(message);
  }

  failed(id: RequestId, error?: JsonObject): void {
    this.waiting.get(id)?.settle(error ? { kind: "error", error } : { kind: "none", why: "closed" });
  }

  closed(): void {
    this.isClosed = true;
    for (const waiter of this.waiting.values()) waiter.settle({ kind: "none", why: "closed" });
  }

  abandonAll(): void {
    for (const waiter of this.waiting.values()) waiter.settle({ kind: "none", why: "abandoned" });
  }

  /** Runs `work`, in which a fault keeps requests or replies from arriving. That time is not held against the target. */
  async whileHeld<T>(work: () => Promise<T>): Promise<T> {
    this.held = true;
    try {
      return await work();
    } finally {
      this.held = false;
    }
  }

  /** Counts in ticks, so that a machine too busy to run us is given longer too. Returns what stops it. */
  private countDown(ms: number, expire: () => void): () => void {
    let ticks = Math.min(TICKS, ms);
    const timer = setInterval(() => {
      // One more turn of the event loop lets a reply that came while we were busy count as in time.
      if (!this.held && --ticks === 0) setImmediate(expire);
    }, ms / ticks);
    return () => clearInterval(timer);
  }

  private answerTarget({ id, method }: JsonObject): void {
    if (method === "ping") void this.post({ jsonrpc: "2.0", id, result: {} });
    else if (this.options.ignoreRequests) this.hasIgnored = this.ignored.add(id).size > 0;
    else void this.post({ jsonrpc: "2.0", id, error: { code: -32601, message: "This client does not offer that." } });
  }

  private async post(message: JsonObject): Promise<void> {
    this.record({ kind: "sent", message });
    await this.link?.send(message);
  }
}

/** What went wrong with an answer, in a few words; `undefined` for a result. */
export function problemOf(answer: Answer): string | undefined {
  if (answer.kind === "result") return undefined;
  if (answer.kind === "none") return answer.why === "timeout" ? "no answer in time" : "the connection closed";
  const { code, message } = answer.error;
  return `${code === undefined ? "" : `error ${code}: `}${String(message)}`;
}
