import type { IncomingMessage } from "node:http";
import { type JsonObject, objectOf, stringifyJson } from "../../base/json.js";
import { sleep, within } from "../../base/wait.js";
import { isModern, META, type RequestId } from "../../model/mcp.js";
import { INITIALIZED } from "../messages.js";
import { HttpLinkBase, purposeOf, requestIdOf } from "./base-link.js";
import { contentTypeOf, readBody } from "./client.js";
import { modernHeaders } from "./modern-headers.js";
import { ResumableStream } from "./resumption.js";

type Headers = Record<string, string | undefined>;

const STREAM = "text/event-stream";
const GOODBYE_MS = 2000;
/** The waits before coming back for a reply, and for whatever else the server has to say, where it names none. */
const RESUME_MS = 100;
const LISTEN_AGAIN_MS = 1000;

/** Streamable HTTP, in both eras. */
export class StreamableLink extends HttpLinkBase {
  sessionId: string | undefined;
  /** The requests whose replies are still awaited. */
  private readonly streams = new Map<RequestId, AbortController>();

  protected async post(body: string, message: JsonObject | undefined, onSent: () => void): Promise<void> {
    const id = requestIdOf(message);
    const stream = new AbortController();
    if (id !== undefined) this.streams.set(id, stream);
    const headers = this.headersFor(message);
    const response = await this.client.request({ method: "POST", headers, body, signal: stream.signal, onSent });
    if (this.cutIfAsked(id, response)) return;
    if (message?.method === "initialize") this.sessionId = response.headers["mcp-session-id"]?.toString();
    const type = contentTypeOf(response);
    const status = response.statusCode ?? 0;
    if (id === undefined || status === 202 || status >= 300 || (type !== STREAM && type !== "application/json")) {
      await this.readPlain(response, "POST", purposeOf(message), message);
    } else {
      this.note(response, "POST", "request");
      if (type === STREAM) await this.follow(response, id, stream.signal);
      else this.deliver(await readBody(response));
    }
    if (message?.method === INITIALIZED) void this.attempt(() => this.listen());
    if (id === undefined) return;
    this.streams.delete(id);
    await this.unanswered(id);
  }

  /** Closes the stream that would carry a reply, which in the modern era cancels the request. */
  cut(id: RequestId): void {
    this.streams.get(id)?.abort();
    this.streams.delete(id);
  }

  /** Sends a request with some headers changed, and records only the status: its reply is not part of the session. */
  async probe(purpose: string, message: JsonObject, changed: Headers): Promise<number> {
    const headers = { ...this.headersFor(message), ...changed };
    const response = await this.client.request({ method: "POST", headers, body: stringifyJson(message) });
    const text = (response.statusCode ?? 0) >= 400 ? await readBody(response) : undefined;
    response.destroy();
    return this.note(response, "POST", purpose, text);
  }

  /** Ends the session on the server. Returns the status, which is 405 where the server does not allow that. */
  async terminate(): Promise<number> {
    const headers = this.headersFor(undefined);
    this.sessionId = undefined;
    const response = await this.client.request({
      method: "DELETE",
      headers: { ...headers, "content-type": undefined },
    });
    response.destroy();
    return this.note(response, "DELETE", "terminate");
  }

  async close(): Promise<void> {
    // The server may be gone already, which is no reason to stay.
    if (this.sessionId)
      await within(
        this.terminate().catch(() => 0),
        GOODBYE_MS,
      );
    this.destroy();
  }

  private headersFor(message: JsonObject | undefined): Headers {
    const claimed = objectOf(objectOf(message?.params)._meta)[META.version] as string | undefined;
    const version = claimed ?? this.listener.protocol;
    return {
      "content-type": "application/json",
      accept: `application/json, ${STREAM}`,
      "mcp-session-id": this.sessionId,
      "mcp-protocol-version": version,
      ...(message && isModern(version) ? modernHeaders(message, this.listener.tools) : {}),
    };
  }

  /** Reads a reply's stream. In the legacy era its connection may end early, and we come back with the last event's id. */
  private async follow(response: IncomingMessage, id: RequestId, signal: AbortSignal): Promise<void> {
    const stream = new ResumableStream(RESUME_MS, (data) => this.deliver(data));
    await stream.read(response);
    if (stream.lastEventId === undefined || isModern(this.listener.protocol)) return;
    for (let ms = stream.waitMs; ms !== undefined && this.listener.awaits(id); ms = stream.waitMs) {
      this.listener.deferred(id, ms);
      await sleep(ms, this.client.signal);
      if (this.listener.awaits(id)) await this.resume(stream, stream.purpose, signal);
    }
  }

  /** Keeps open the stream on which a legacy server sends what belongs to no request, for as long as the session. */
  private async listen(): Promise<void> {
    const { sessionId } = this;
    const response = await this.open({});
    if (this.note(response, "GET", "listen") !== 200 || contentTypeOf(response) !== STREAM)
      return void response.destroy();
    const stream = new ResumableStream(LISTEN_AGAIN_MS, (data) => this.deliver(data));
    await stream.read(response);
    for (let ms = stream.waitMs; ms !== undefined; ms = stream.waitMs) {
      await sleep(Math.max(ms, RESUME_MS), this.client.signal);
      if (this.sessionId !== sessionId) return;
      await this.resume(stream, "resume");
    }
  }

  private async resume(stream: ResumableStream, purpose: string, signal?: AbortSignal): Promise<void> {
    const response = await this.open({ "last-event-id": stream.lastEventId }, signal).catch((error: unknown) => {
      if (objectOf(error).code !== "ECONNRESET" || this.client.destroyed) throw error;
    });
    if (response && this.note(response, "GET", purpose) === 200 && contentTypeOf(response) === STREAM)
      return stream.read(response);
    response?.destroy();
    stream.refused();
  }

  private open(extra: Headers, signal?: AbortSignal): Promise<IncomingMessage> {
    const headers = { ...this.headersFor(undefined), "content-type": undefined, accept: STREAM, ...extra };
    return this.client.request({ method: "GET", headers, signal });
  }
}
