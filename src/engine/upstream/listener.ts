// One port that takes HTTP however a target sends it: plain, over TLS, to a proxy, or through a proxy's tunnel.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Server, Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { messageOf } from "../base/user-error.js";
import { BASE_URL } from "../model/upstream.js";
import type { CertificateAuthority } from "./certificates.js";

const TLS_HANDSHAKE = 0x16;
const MAX_HEADER_BYTES = 1024 * 1024;

export const isHttpRequest = (first: Buffer): boolean =>
  /^[A-Z-]{3,12} \S+ HTTP\/1/.test(first.toString("latin1", 0, 16_384));

export interface Arrival {
  request: IncomingMessage;
  response: ServerResponse;
  /** The URL that the target meant. */
  url: string;
  /** Ends the connection with a TCP reset. */
  reset(): void;
}

export interface ListenerOptions {
  authority: CertificateAuthority;
  listen(port?: number): Promise<Server>;
  arrived(arrival: Arrival): void;
  /** A connection came to no request, for this reason. */
  unreadable(why: string): void;
}

/** Whoever opens one calls `close`. */
export class Listener {
  port = 0;
  private server: Server | undefined;
  private readonly http = createServer({
    maxHeaderSize: MAX_HEADER_BYTES,
    keepAliveTimeout: 0,
    requireHostHeader: false,
  });
  /** Each connection as HTTP sees it, with the TCP socket under it. */
  private readonly connections = new Map<Socket, Socket>();
  private readonly busy = new Set<Socket>();

  constructor(private readonly options: ListenerOptions) {
    this.http.on("request", (request, response) => this.arrive(request, response));
    this.http.on("connect", ({ url = "" }: IncomingMessage, socket: Socket, head: Buffer) => {
      socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
      if (head.length > 0) socket.unshift(head);
      this.admit(socket, url.replace(/:\d+$|[[\]]/g, ""));
    });
    this.http.on("clientError", (error: NodeJS.ErrnoException, socket) => {
      if (error.code?.startsWith("HPE_") && error.code !== "HPE_INVALID_EOF_STATE")
        options.unreadable("It does not speak HTTP/1.1. HTTP/2, gRPC and remote databases are not answered.");
      socket.destroy();
    });
  }

  get isOpen(): boolean {
    return this.server !== undefined;
  }

  /** Listens, and after `refuse` does so again on the same port. */
  async open(): Promise<void> {
    this.server ??= (await this.options.listen(this.port || undefined)).on("connection", (socket) => {
      this.connections.set(socket, socket);
      socket
        .setNoDelay()
        .on("error", () => {})
        .once("close", () => this.connections.delete(socket));
      this.admit(socket, "127.0.0.1");
    });
    this.port ||= (this.server.address() as AddressInfo).port;
  }

  /** The system refuses each further connection. */
  refuse(): void {
    this.server?.close();
    this.server = undefined;
  }

  /** Closes the connections that carry no request, so that the next request needs a new one. */
  closeIdle(): void {
    for (const [socket, tcp] of this.connections) if (!this.busy.has(tcp)) socket.destroy();
  }

  close(): void {
    this.refuse();
    for (const socket of this.connections.keys()) socket.destroy();
    this.http.close();
  }

  /** Tells TLS from plain text by the first byte. `host` is for a client that names none. */
  private admit(socket: Socket, host: string): void {
    socket.once("data", (first: Buffer) => {
      socket.pause().unshift(first);
      if (first[0] === TLS_HANDSHAKE) return void this.secure(socket, host).catch(() => socket.destroy());
      this.http.emit("connection", socket);
      socket.resume();
    });
    socket.resume();
  }

  private async secure(tcp: Socket, host: string): Promise<void> {
    const { authority, unreadable } = this.options;
    const secureContext = await authority.contextFor(host);
    if (tcp.destroyed) return;
    const socket = new TLSSocket(tcp, {
      isServer: true,
      secureContext,
      ALPNProtocols: ["http/1.1"],
      SNICallback: (name, done) => authority.contextFor(name).then((context) => done(null, context), done),
    });
    this.connections.set(socket, tcp);
    socket.once("close", () => this.connections.delete(socket));
    socket.once("secure", () => this.http.emit("connection", socket));
    socket.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code?.startsWith("ERR_SSL_"))
        unreadable(`Its TLS handshake failed (${error.code}). It may not trust SSL_CERT_FILE, or may need HTTP/2.`);
      else if (error.code === undefined) unreadable(messageOf(error));
      socket.destroy();
    });
  }

  private arrive(request: IncomingMessage, response: ServerResponse): void {
    const { socket, url: path = "/", headers } = request;
    const tcp = this.connections.get(socket) ?? socket;
    this.busy.add(tcp);
    response.once("close", () => this.busy.delete(tcp));
    const scheme = socket instanceof TLSSocket ? "https" : "http";
    const whole = /^https?:\/\//i.test(path) ? path : `${scheme}://${headers.host ?? "unknown"}${path}`;
    const url = whole
      .replace(new RegExp(`^https?://(127\\.0\\.0\\.1|localhost):${this.port}(?!\\d)`), BASE_URL)
      .replace(/^(https:\/\/[^/]+):443(?!\d)|^(http:\/\/[^/]+):80(?!\d)/, "$1$2");
    this.options.arrived({ request, response, url, reset: () => (tcp.destroyed ? undefined : tcp.resetAndDestroy()) });
  }
}
