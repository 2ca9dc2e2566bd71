// One trial's stand-in for the target's API. It outlives the target's restarts, and notes every request.
import { isUtf8 } from "node:buffer";
import { EventEmitter } from "node:events";
import type { ServerResponse } from "node:http";
import { clip } from "../base/quote.js";
import { messageOf } from "../base/user-error.js";
import { until } from "../base/wait.js";
import { Inconclusive } from "../model/event.js";
import { type ApiAnswer, type ApiExchange, FAILURES, type FailureName, type UpstreamEvent } from "../model/upstream.js";
import type { Command } from "../process/process-tree.js";
import type { Secret } from "../secrets/values.js";
import { Api, type ApiOptions, type Occasion, type Served } from "./api.js";
import { credentialsOf } from "./credentials.js";
import { failedAnswer, retryAfterOf } from "./failures.js";
import type { Injection } from "./injection.js";
import { type Arrival, Listener } from "./listener.js";
import type { UpstreamNetwork } from "./network.js";
import { type ApiRequest, endpointOf, readRequest } from "./request.js";

/** In one trial. Past either, it ends as inconclusive. */
const MAX_REQUESTS = 5000;
const MAX_BYTES = 256 * 1024 * 1024;
/** How much of a body a history keeps. */
const KEPT_CHARACTERS = 8000;
const MOST_NOTES = 20;
const REOPEN_MS = 5000;

export interface StandInOptions extends ApiOptions {
  network: UpstreamNetwork;
  timeoutMs: number;
  /** Answers are kept whole, and not only their start. */
  keepsAnswers: boolean;
  occasion(): Occasion;
  /** Makes credentials known to the redactor. */
  learn(secrets: readonly Secret[]): void;
  /** Returns the event's number. */
  record(event: UpstreamEvent): number;
  abort(reason: string): void;
}

/** A request that has got no answer. */
interface Held {
  seq: number;
  response: ServerResponse;
  healthy: ApiAnswer | undefined;
}

/** Emits `request` once each has been noted. Whoever makes one calls `open`, and at last `release`. */
export class StandIn extends EventEmitter<{ request: [] }> {
  readonly api: Api;
  /** The failure that is in force. */
  injection: Injection | undefined;
  /** An observer has got an answer that no write can change. */
  answersObserverAlike = false;
  private readonly listener: Listener;
  private readonly held = new Set<Held>();
  private readonly life = new AbortController();
  private readonly used = { requests: 0, bytes: 0, notes: 0 };

  constructor(private readonly options: StandInOptions) {
    super();
    const { network } = options;
    this.api = new Api({ ...options, signal: this.life.signal });
    this.listener = new Listener({
      authority: network.authority,
      listen: (port) => network.listen(port),
      arrived: (arrival) => void this.handle(arrival).catch((error) => this.giveUp(error, arrival)),
      unreadable: (detail) => {
        if (this.used.notes++ < MOST_NOTES) this.record({ kind: "upstream-note", what: "unreadable", detail });
      },
    });
  }

  get slots(): { upstream: string } {
    return { upstream: `http://127.0.0.1:${this.listener.port}` };
  }

  get isHolding(): boolean {
    return this.held.size > 0;
  }

  open(): Promise<void> {
    return this.listener.open();
  }

  /** The command, with its HTTP led here. `own` is the port that the target listens on. */
  lead(command: Command, own: number | undefined): Command {
    return this.options.network.lead(command, this.listener.port, own);
  }

  /** Ends the connections that the target keeps for its next request. */
  closeIdle(): void {
    this.listener.closeIdle();
  }

  /** Closes the port, until `heal`. */
  refuse(): void {
    this.listener.refuse();
    this.record({ kind: "upstream-note", what: "refusing" });
  }

  /** Answers the requests that have got none: with a failure, or as a healthy API would have. */
  endSilence(failure?: FailureName): void {
    for (const one of [...this.held]) {
      this.held.delete(one);
      const answer =
        (failure ? undefined : one.healthy) ?? failedAnswer(failure ?? "503", undefined, retryAfterOf(failure, 0));
      this.record({
        kind: "upstream-note",
        what: "released",
        request: one.seq,
        detail: `It was answered ${answer?.status}.`,
      });
      if (answer) send(one.response, answer);
    }
  }

  async heal(): Promise<void> {
    this.injection = undefined;
    if (this.listener.isOpen) return;
    const opens = (): Promise<boolean> =>
      this.listener.open().then(
        () => true,
        () => false,
      );
    if (!(await until(opens, REOPEN_MS, this.options.signal)))
      throw new Inconclusive("Another program took the stand-in's port while it was closed.");
    this.record({ kind: "upstream-note", what: "listening" });
  }

  release(): void {
    this.life.abort();
    this.listener.close();
  }

  private record(event: UpstreamEvent): number {
    return this.life.signal.aborted ? 0 : this.options.record(event);
  }

  private giveUp(error: unknown, { request, response }: Arrival): void {
    // A target that is killed, or gives up, leaves its request half sent.
    const wasCutShort = !request.complete && !(error instanceof Inconclusive);
    if (!wasCutShort && !this.life.signal.aborted) {
      const detail =
        error instanceof Inconclusive ? error.message : `The stand-in could not answer: ${messageOf(error)}`;
      this.record({ kind: "upstream-note", what: "unanswerable", detail });
      this.options.abort(detail);
    }
    response.destroy();
  }

  private spend(bytes: number): void {
    this.used.bytes += bytes;
    if (this.used.bytes > MAX_BYTES)
      throw new Inconclusive(
        "The bodies of the target's requests and their answers came to more than 256 MiB, the limit for a trial.",
      );
  }

  private async handle({ request: message, response, url, reset }: Arrival): Promise<void> {
    const { redactor, timeoutMs, occasion: occasionNow } = this.options;
    if (++this.used.requests > MAX_REQUESTS)
      throw new Inconclusive(`The target sent more than ${MAX_REQUESTS} requests, the limit for a trial.`);
    const request = await readRequest(message, url);
    this.spend(request.bytes.length);
    this.options.learn(credentialsOf(request));
    const occasion = occasionNow();
    const meaning = this.api.effectOf(request, occasion);
    const endpoint = redactor.text(endpointOf(request));
    const { injection } = this;
    const hit =
      !occasion.reading && injection?.takes({ endpoint, url, body: request.text }) ? injection.failure : undefined;
    const failure = hit === "refused" ? undefined : hit;
    const served =
      !failure || FAILURES[failure].applies ? await this.api.serve(request, meaning.effect, occasion) : undefined;
    const retryAfter = retryAfterOf(failure, timeoutMs);
    const answer = failure ? failedAnswer(failure, served?.answer, retryAfter) : served?.answer;
    this.spend(answer?.body.length ?? 0);
    const reading = occasion.reading || undefined;
    if (reading && served && served.source !== "store" && served.source !== "forward") this.answersObserverAlike = true;
    const seq = this.record({
      ...this.noteOf(request, served, answer),
      ...meaning,
      endpoint,
      reading,
      failure,
      retryAfter,
    });
    if (hit === "refused") this.refuse();
    // No connection may be left over for a request that is to be refused.
    if (injection?.failure === "refused") response.setHeader("connection", "close");
    if (answer) send(response, answer);
    else if (failure === "reset") reset();
    else this.hold({ seq, response, healthy: served?.answer });
    this.emit("request");
  }

  private hold(one: Held): void {
    this.held.add(one);
    one.response.once("close", () => {
      if (this.held.delete(one)) this.record({ kind: "upstream-note", what: "aborted", request: one.seq });
    });
  }

  private noteOf(
    request: ApiRequest,
    served: Served | undefined,
    answer: ApiAnswer | undefined,
  ): Omit<ApiExchange, "endpoint" | "effect"> {
    const { method, url, headers, text, tokens: carries } = request;
    const { redactor, keepsAnswers } = this.options;
    const isWhole = keepsAnswers || served?.source === "forward";
    // Half of a credential would no longer be known for one.
    const start = (whole: string): string => {
      if (whole.length <= KEPT_CHARACTERS) return whole;
      const clean = redactor.text(whole);
      return clip(clean, clean.slice(0, KEPT_CHARACTERS).replace(/[\w+/=.-]{1,2000}$/, "").length);
    };
    const body = answer?.body ?? Buffer.alloc(0);
    const kept = isUtf8(body)
      ? { answer: isWhole ? String(body) : start(String(body)) }
      : { answer: isWhole ? body.toString("base64") : "", encoding: "base64" as const };
    return {
      kind: "upstream",
      method,
      url,
      headers,
      body: start(text),
      carries,
      source: served?.source,
      write: served?.write,
      status: answer?.status ?? 0,
      ...(answer && { answerHeaders: answer.headers, ...kept }),
    };
  }
}

function send(response: ServerResponse, { status, headers, body }: ApiAnswer): void {
  response.statusCode = status;
  for (const [name, value] of Object.entries(headers)) if (name !== "content-length") response.setHeader(name, value);
  response.end(body);
}
