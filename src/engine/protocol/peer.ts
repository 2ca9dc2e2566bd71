import { isObject, type JsonObject, objectOf, stringOf } from "../base/json.js";
import { duration, named } from "../base/quote.js";
import { VERSION } from "../base/version.js";
import type { RecordEvent } from "../model/event.js";
import { isModern, isResponse, META, type RequestId, type ToolInfo } from "../model/mcp.js";
import type { Redactor } from "../secrets/redactor.js";
import { AnswerClock, TOTAL_LIMIT_FACTOR } from "./answer-clock.js";
import type { Link, Listener } from "./link.js";
import { paramsOf, toolOf, UNKNOWN_METHOD } from "./messages.js";
import type { Outcome } from "./tasks.js";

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
  /** It only asks what the target speaks. */
  probe?: boolean;
  /** The target has said that it is at work on this, so only the total limit applies. */
  working?: boolean;
}

export interface Request {
  id: RequestId;
  method: string;
  /** As they were sent. */
  params: JsonObject;
  /** When it was sent, by `performance.now()`. */
  began: number;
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
  /** See `Peer.demanded`. */
  demanded?: JsonObject;
}

interface Waiter extends RequestOptions {
  clock: AnswerClock;
  settle(answer: Answer): void;
}

type Asked = Pick<Request, "id" | "method" | "params" | "began">;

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
  /** The capabilities that a modern target has said it needs. One object serves all its sessions, so it says so once. */
  readonly demanded: JsonObject;
  private readonly waiting = new Map<unknown, Waiter>();
  private readonly pauses = new Set<(goOn: boolean) => void>();
  private readonly progressTokens = new Set<unknown>();
  /** From 1, because the 1.x SDK ignores a cancel of request 0. */
  nextId = 1;
  private held = false;

  constructor(private readonly options: PeerOptions) {
    this.record = options.record;
    this.abort = options.abort;
    this.capabilities = options.ignoreRequests ? { roots: {}, sampling: {}, elicitation: {} } : {};
    this.demanded = options.demanded ?? {};
  }

  get timeoutMs(): number {
    return this.options.timeoutMs;
  }

  /** What a modern request declares. */
  get declared(): JsonObject {
    return { ...this.capabilities, ...this.demanded };
  }

  /** A request as the revision in use wants it. */
  compose(
    method: string,
    params: JsonObject = {},
    protocol: string | undefined = this.protocol,
  ): JsonObject & { id: number } {
    const id = this.nextId++;
    const modern = { [META.version]: protocol, [META.capabilities]: this.declared, [META.client]: CLIENT_INFO };
    const meta = { ...(method === "tools/call" ? { progressToken: id } : {}), ...(isModern(protocol) ? modern : {}) };
    return { jsonrpc: "2.0", id, method, params: Object.keys(meta).length > 0 ? { ...params, _meta: meta } : params };
  }

  request(method: string, params?: JsonObject, options?: RequestOptions): Request {
    return this.dispatch(this.compose(method, params), options);
  }

  dispatch(message: JsonObject & { id: RequestId }, options: RequestOptions = {}): Request {
    const { id } = message;
    const asked = { id, method: stringOf(message.method), params: paramsOf(message), began: performance.now() };
    if (asked.method === "tools/call") this.progressTokens.add(id);
    const answer = new Promise<Answer>((resolve) => {
      const settle = (answer: Answer, working: boolean = false): void => {
        if (!this.waiting.delete(id)) return;
        clock.stop();
        if (working) this.outlasted(asked, options);
        else if (answer.kind === "none" && answer.why !== "abandoned" && !options.optional)
          this.recordSilence(asked, answer.why);
        resolve(answer.kind === "error" ? this.answerOf(answer) : answer);
      };
      const totalMs = this.totalMs(options);
      const clock = new AnswerClock(
        options.working ? totalMs : (options.timeoutMs ?? this.options.timeoutMs),
        totalMs,
        () => this.held,
        (working) => settle({ kind: "none", why: "timeout" }, working || options.working),
      );
      this.waiting.set(id, { ...options, clock, settle });
    });
    const seq = this.record({ kind: "sent", message });
    const sent = this.link?.send(message) ?? Promise.resolve();
    if (this.isClosed) this.failed(id);
    const abandon = (): void => this.waiting.get(id)?.settle({ kind: "none", why: "abandoned" });
    return { ...asked, seq, sent, answer, abandon };
  }

  answerOf(outcome: Outcome): Answer {
    return "error" in outcome
      ? { kind: "error", error: this.options.redactor.value(outcome.error) }
      : { kind: "result", result: outcome.result };
  }

  /** How long a request may take while the target shows that it is at work. */
  totalMs({ timeoutMs = this.options.timeoutMs }: RequestOptions): number {
    return timeoutMs + (TOTAL_LIMIT_FACTOR - 1) * this.options.timeoutMs;
  }

  /** Gives up on a request that has reached the total limit. That alone shows no hang, so the trial ends unjudged. */
  outlasted(asked: Asked, options: RequestOptions): Answer {
    if (!options.optional) {
      this.recordSilence(asked, "timeout", true);
      this.abort(
        `${named(toolOf(asked) ?? asked.method)} was still at work after ${duration(this.totalMs(options))}. A call that ` +
          `shows progress gets ${TOTAL_LIMIT_FACTOR} times limits.timeoutMs: raise that, or give the call less to do.`,
      );
    }
    return { kind: "none", why: "timeout" };
  }

  /** Waits between two requests, but not past the connection's end. Resolves to false if all has been abandoned. */
  pause(ms: number): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (goOn: boolean): void => {
        clearTimeout(timer);
        this.pauses.delete(end);
        resolve(goOn);
      };
      const timer = setTimeout(end, this.isClosed ? 0 : ms, true);
      this.pauses.add(end);
    });
  }

  notify(method: string, params?: JsonObject): Promise<void> {
    return this.post({ jsonrpc: "2.0", method, ...(params ? { params } : {}) });
  }

  async sendGarbage(text: string): Promise<void> {
    this.record({ kind: "garbage", text });
    await this.link?.sendText(text);
  }

  message(message: JsonObject, batched: boolean = false): void {
    // A reply whose id changed type is taken, so that it shows as one broken rule and not as a hang too.
    const waiter = isResponse(message)
      ? (this.waiting.get(message.id) ?? this.waiting.get(Number(message.id)))
      : undefined;
    this.record({ kind: "received", message, dropped: waiter?.drop, batched: batched || undefined });
    // A target may serve one request at a time, so the progress of one excuses those that wait behind it.
    if (message.method === "notifications/progress" && this.progressTokens.has(paramsOf(message).progressToken))
      for (const { clock } of this.waiting.values()) clock.renew();
    if (isObject(message.error) || (message.error && !message.result))
      waiter?.settle({ kind: "error", error: objectOf(message.error) });
    else waiter?.settle({ kind: "result", result: objectOf(message.result) });
    if (message.method === "notifications/cancelled") this.ignored.delete(objectOf(message.params).requestId);
    else if (!isResponse(message) && message.id !== undefined && message.id !== null) this.answerTarget(message);
  }

  awaits(id: RequestId): boolean {
    return this.waiting.has(id);
  }

  deferred(id: RequestId, ms: number): void {
    this.waiting.get(id)?.clock.allow(ms);
  }

  isProbe({ id, method }: JsonObject): boolean {
    return stringOf(method).endsWith(UNKNOWN_METHOD) || (method !== undefined && this.waiting.get(id)?.probe === true);
  }

  failed(id: RequestId, error?: JsonObject): void {
    this.waiting.get(id)?.settle(error ? { kind: "error", error } : { kind: "none", why: "closed" });
  }

  refused(): void {
    this.closed();
  }

  closed(): void {
    this.isClosed = true;
    for (const waiter of this.waiting.values()) waiter.settle({ kind: "none", why: "closed" });
    for (const end of this.pauses) end(true);
  }

  abandonAll(): void {
    for (const waiter of this.waiting.values()) waiter.settle({ kind: "none", why: "abandoned" });
    for (const end of this.pauses) end(false);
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

  private recordSilence(asked: Asked, why: "timeout" | "closed", working?: true): void {
    const { id, method, began } = asked;
    const ms = Math.round(performance.now() - began);
    this.record({ kind: "silence", id, method, tool: toolOf(asked), why, ms, working });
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
  return `${code === undefined ? "" : `error ${code}: `}${stringOf(message)}`;
}
