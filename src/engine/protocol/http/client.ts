import { setMaxListeners } from "node:events";
import type { ClientRequest, IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { Inconclusive } from "../../model/event.js";
import { type Address, hostAndPort } from "../../process/ports.js";
import { MAX_FRAME_BYTES } from "../framing.js";
import { refusalOf } from "./gate.js";

const MAX_REDIRECTS = 5;

export interface Endpoint extends Address {
  /** The user's headers. They go to the endpoint's own origin only. */
  headers: Readonly<Record<string, string>>;
  allowRemote: readonly string[];
}

export interface HttpRequest {
  method: "GET" | "POST" | "DELETE";
  url?: URL;
  /** Lower-case names. */
  headers: Readonly<Record<string, string | undefined>>;
  body?: string;
  signal?: AbortSignal;
  /** Called once the whole request has been handed to the network. */
  onSent?: () => void;
}

export interface StreamEvent {
  event?: string;
  id?: string;
  data: string;
}

/** Every HTTP request of ours goes through here, and so through the remote gate, redirects included. */
export class HttpClient {
  private readonly open = new Set<ClientRequest>();
  private readonly life = new AbortController();
  /** Aborts when the client is destroyed. */
  readonly signal: AbortSignal = this.life.signal;

  constructor(readonly endpoint: Endpoint) {
    // Each open stream may be waiting on it.
    setMaxListeners(0, this.signal);
  }

  get destroyed(): boolean {
    return this.signal.aborted;
  }

  async request(request: HttpRequest): Promise<IncomingMessage> {
    let url = request.url ?? this.endpoint.url;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const refusal = refusalOf(url, this.endpoint.allowRemote);
      if (refusal) throw new Inconclusive(`The target sent us elsewhere, and we did not follow: ${refusal}`);
      const response = await this.once(url, request);
      const { location } = response.headers;
      if (![301, 302, 307, 308].includes(response.statusCode ?? 0) || !location) return response;
      response.destroy();
      if (!URL.canParse(location, url.href))
        throw new Inconclusive("The target redirected to something that is not a URL.");
      url = new URL(location, url);
    }
    throw new Inconclusive(`The target redirected more than ${MAX_REDIRECTS} times.`);
  }

  destroy(): void {
    this.life.abort();
    for (const request of this.open) request.destroy();
  }

  /** Absent where the server is in our own network. */
  private async dialled(url: URL): Promise<Socket | undefined> {
    const [host, port] = hostAndPort(url);
    const socket = await this.endpoint.dial?.(host, port);
    return socket && url.protocol === "https:"
      ? (await import("node:tls")).connect({ socket, host })
      : socket?.setNoDelay();
  }

  private async once(url: URL, { method, headers, body, signal, onSent }: HttpRequest): Promise<IncomingMessage> {
    const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
    const socket = this.destroyed ? undefined : await this.dialled(url);
    if (this.destroyed) {
      socket?.destroy();
      throw new Error("The session has ended.");
    }
    const connection = socket ? { createConnection: () => socket } : { agent: false };
    const theirs = url.origin === this.endpoint.url.origin ? this.endpoint.headers : {};
    const ours = Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined));
    return new Promise((resolve, reject) => {
      // One connection a request: cutting one stream must not cut another.
      const outgoing = request(url, { method, headers: { ...theirs, ...ours }, ...connection, signal }, (response) => {
        response.on("error", () => {});
        resolve(response);
      });
      this.open.add(outgoing);
      outgoing.on("error", reject).once("close", () => this.open.delete(outgoing));
      outgoing.end(body, onSent);
    });
  }
}

export function contentTypeOf(response: IncomingMessage): string {
  return (response.headers["content-type"] ?? "").split(";")[0]?.trim().toLowerCase() ?? "";
}

const tooLarge = (): Inconclusive =>
  new Inconclusive(`The target sent a message larger than the limit of ${MAX_FRAME_BYTES / 1024 / 1024} MiB.`);

export async function readBody(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MAX_FRAME_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  // As with `fetch`, a byte-order mark is dropped.
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** Reads a server-sent event stream to its end. */
export async function readStream(
  response: IncomingMessage,
  onEvent: (event: StreamEvent) => void,
  onRetry?: (ms: number) => void,
): Promise<void> {
  const { createParser } = await import("eventsource-parser");
  let unparsed = 0;
  const parser = createParser({
    onRetry,
    onEvent: (event) => {
      unparsed = 0;
      onEvent(event);
    },
  });
  for await (const chunk of response.setEncoding("utf8")) {
    unparsed += chunk.length;
    if (unparsed > MAX_FRAME_BYTES) throw tooLarge();
    parser.feed(chunk);
  }
}
