import type { IncomingMessage } from "node:http";
import { type JsonObject, objectOf, parseJson } from "../../base/json.js";
import { sleep, within } from "../../base/wait.js";
import { isModern, META, type RequestId } from "../../model/mcp.js";
import { HttpLinkBase, purposeOf, requestIdOf } from "./base-link.js";
import { contentTypeOf, readBody, readStream } from "./client.js";
import { modernHeaders } from "./modern-headers.js";

type Headers = Record<string, string | undefined>;

const STREAM = "text/event-stream";
const GOODBYE_MS = 2000;
const RESUME_MS = 100;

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
    if (id === undefined || response.statusCode !== 200 || (type !== STREAM && type !== "application/json")) {
      await this.readPlain(response, "POST", purposeOf(message), id);
    } else {
      this.note(response, "POST", "request");
      if (type === STREAM) await this.follow(response, id, stream.signal);
      else this.deliver(await readBody(response));
    }
    if (message?.method === "notifications/initialized") void this.attempt(() => this.listen());
    if (id === undefined) return;
    this.streams.delete(id);
    this.listener.failed(id);
  }

  /** Closes the stream that would carry a reply, which in the modern era cancels the request. */
  cut(id: RequestId): void {
    this.streams.get(id)?.abort();
    this.streams.delete(id);
  }

  /** Sends a request with some headers changed, and records only the status: its reply is not part of the session. */
  async probe(purpose: string, message: JsonObject, changed: Headers): Promise<number> {
    const headers = { ...this.headersFor(message), ...changed };
    const response = await this.client.request({ method: "POST", headers, body: JSON.stringify(message) });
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

  /** Reads a reply's stream. A legacy server may end it early and expect us back with the last event's id. */
  private async follow(first: IncomingMessage, id: RequestId, signal: AbortSignal): Promise<void> {
    let last: string | undefined;
    let answered = false;
    for (let response = first; contentTypeOf(response) === STREAM; ) {
      await readStream(response, (event) => {
        last = event.id ?? last;
        const message = objectOf(parseJson(event.data));
        answered ||= message.id === id && !("method" in message);
        if ((event.event ?? "message") === "message") this.deliver(event.data);
      });
      if (answered || last === undefined || isModern(this.listener.protocol)) return;
      await sleep(RESUME_MS, signal);
      response = await this.open({ "last-event-id": last }, signal);
      this.note(response, "GET", "resume");
    }
  }

  /** Opens the stream on which a legacy server sends what belongs to no request. */
  private async listen(): Promise<void> {
    const response = await this.open({});
    if (this.note(response, "GET", "listen") !== 200 || contentTypeOf(response) !== STREAM) response.destroy();
    else await readStream(response, (event) => (event.event ?? "message") === "message" && this.deliver(event.data));
  }

  private open(extra: Headers, signal?: AbortSignal): Promise<IncomingMessage> {
    const headers = { ...this.headersFor(undefined), "content-type": undefined, accept: STREAM, ...extra };
    return this.client.request({ method: "GET", headers, signal });
  }
}
