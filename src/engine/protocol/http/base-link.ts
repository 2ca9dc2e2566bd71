import type { IncomingMessage } from "node:http";
import { isObject, type JsonObject, objectOf, parseJson, stringifyJson, stringOf } from "../../base/json.js";
import { messageOf } from "../../base/user-error.js";
import { until, within } from "../../base/wait.js";
import { Inconclusive } from "../../model/event.js";
import type { RequestId } from "../../model/mcp.js";
import { isRefusing } from "../../process/ports.js";
import { type Link, type Listener, REFUSED } from "../link.js";
import { INITIALIZED, isBatch, parseMessages } from "../messages.js";
import { contentTypeOf, type Endpoint, HttpClient, readBody } from "./client.js";

/** How long a notification's acceptance may hold up the next message, as it would with a frozen server. */
const ORDER_MS = 1000;
/** How long after dropping a connection a dying server may still take new ones. */
const DYING_MS = 1000;
/** A connection that was there has ended early. */
const BROKEN = /^(ECONNRESET|EPIPE|ABORT_ERR|ERR_STREAM_PREMATURE_CLOSE)$/;

/** What Streamable HTTP and the older SSE transport share: each message is a POST. */
export abstract class HttpLinkBase implements Link {
  protected readonly client: HttpClient;
  private readonly toCut = new Map<RequestId | undefined, () => void>();
  private hasAnsweredInitialized = false;

  constructor(
    endpoint: Endpoint,
    protected readonly listener: Listener,
  ) {
    this.client = new HttpClient(endpoint);
  }

  /** Posts a body and reads the response to its end. */
  protected abstract post(body: string, message: JsonObject | undefined, onSent: () => void): Promise<void>;

  abstract close(): Promise<void>;

  send(message: JsonObject): Promise<void> {
    if (message.method === INITIALIZED) return this.sendInitialized(message);
    const id = requestIdOf(message);
    return new Promise((sent) => {
      const done = this.attempt(
        () => this.post(stringifyJson(message), message, id === undefined ? () => {} : sent),
        id,
      );
      void (id === undefined ? within(done, ORDER_MS) : done).then(sent);
    });
  }

  /** The official clients are not connected until this notification's response has begun, so its lack is recorded. */
  private async sendInitialized(message: JsonObject): Promise<void> {
    const done = this.attempt(() => this.post(stringifyJson(message), message, () => {}));
    await within(done, ORDER_MS);
    if (!this.hasAnsweredInitialized) await within(done, this.listener.timeoutMs);
    if (this.hasAnsweredInitialized || this.client.destroyed) return;
    this.listener.record({ kind: "http", method: "POST", purpose: "notification", posted: INITIALIZED, status: 0 });
  }

  async sendText(text: string): Promise<void> {
    await within(
      this.attempt(() => this.post(text, undefined, () => {})),
      ORDER_MS,
    );
  }

  /** Resolves once the response to a request has begun and has been cut off unread. */
  cutAtResponse(id: RequestId): Promise<void> {
    return new Promise((resolve) => this.toCut.set(id, resolve));
  }

  /** Cuts the response if that was asked for, and says whether it did. */
  protected cutIfAsked(id: RequestId | undefined, response: IncomingMessage): boolean {
    const done = this.toCut.get(id);
    if (done) response.destroy();
    done?.();
    return this.toCut.delete(id);
  }

  destroy(): void {
    this.client.destroy();
    this.listener.closed();
  }

  /** Runs an exchange and passes its failure on to the listener. */
  protected async attempt(exchange: () => Promise<void>, id?: RequestId): Promise<void> {
    try {
      await exchange();
    } catch (error) {
      if (this.client.destroyed) return;
      if (error instanceof Inconclusive) return this.listener.abort(error.message);
      const code = stringOf(objectOf(error).code);
      if (code === "ERR_INVALID_CHAR" || code === "ERR_INVALID_HTTP_TOKEN") {
        return this.listener.abort(`A header of the target cannot be sent: ${messageOf(error)}. Correct it.`);
      }
      if (code === REFUSED) return this.gone(id);
      if (BROKEN.test(code)) return id === undefined ? undefined : this.unanswered(id);
      this.listener.record({ kind: "unreachable", error: messageOf(error) || code });
      if (id !== undefined) this.listener.failed(id);
    }
  }

  /** No reply can come to this request any more, or with no `id` to any. First finds out whether the server has died. */
  protected async unanswered(id?: RequestId): Promise<void> {
    const isMoot = (): boolean => this.client.destroyed || (id !== undefined && !this.listener.awaits(id));
    const died = await until(() => isMoot() || isRefusing(this.client.endpoint), DYING_MS);
    if (isMoot()) return;
    if (died) this.gone(id);
    if (id === undefined) this.listener.closed();
    else this.listener.failed(id);
  }

  private gone(id?: RequestId): void {
    this.listener.record({ kind: "unreachable", error: `connect ${REFUSED} ${this.client.endpoint.url.host}` });
    this.listener.refused();
    if (id !== undefined) this.listener.failed(id);
  }

  protected note(response: IncomingMessage, method: string, purpose: string, text?: string, posted?: string): number {
    const status = response.statusCode ?? 0;
    const sessionId = response.headers["mcp-session-id"]?.toString();
    this.listener.record({
      kind: "http",
      method,
      purpose,
      posted,
      status,
      contentType: contentTypeOf(response),
      sessionId,
      text,
    });
    return status;
  }

  /** Passes on the messages in a body or an event. */
  protected deliver(text: string): void {
    const messages = parseMessages(text);
    if (messages) for (const message of messages) this.listener.message(message, isBatch(text));
    else if (text.trim() !== "") this.listener.record({ kind: "noise", text, problem: "is not a message" });
  }

  /** Reads a response that carries no stream of messages. A request that it turns down is answered with the error. */
  protected async readPlain(
    response: IncomingMessage,
    method: string,
    purpose: string,
    message?: JsonObject,
  ): Promise<void> {
    const id = requestIdOf(message);
    const posted = message?.method?.toString();
    if (posted === INITIALIZED) this.hasAnsweredInitialized = true;
    const text = await readBody(response);
    const status = this.note(response, method, purpose, text || undefined, posted);
    if ((status === 401 || status === 403) && purpose !== "garbage" && !(message && this.listener.isProbe(message))) {
      throw new Inconclusive(
        `The target answered ${status}, so nothing was tested. Supply a credential with ` +
          '"headers": {"Authorization": "Bearer ${TOKEN}"} in the target, or with --header, and set TOKEN.',
      );
    }
    if (id === undefined || status < 300) return;
    const { error } = objectOf(parseJson(text));
    this.listener.failed(id, { message: `HTTP ${status}`, ...(isObject(error) ? error : {}), status });
  }
}

export function requestIdOf(message: JsonObject | undefined): RequestId | undefined {
  return message && "method" in message ? (message.id as RequestId | undefined) : undefined;
}

export function purposeOf(message: JsonObject | undefined): string {
  if (!message) return "garbage";
  return requestIdOf(message) === undefined ? "notification" : "request";
}
