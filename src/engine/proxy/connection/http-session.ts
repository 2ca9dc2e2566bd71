import type { ServerResponse } from "node:http";
import type { JsonObject } from "../../base/json.js";
import { isResponse } from "../../model/mcp.js";
import { cancelledBy, isModernRequest, lineOf } from "../../protocol/messages.js";
import type { Connect, ServerEnd } from "./ends.js";

export const STREAM = "text/event-stream";

export function openStream(response: ServerResponse): void {
  response
    .writeHead(200, { "content-type": STREAM, "cache-control": "no-cache", "x-accel-buffering": "no" })
    .flushHeaders();
}

/** One client's connection over HTTP: routes each message to the response that belongs to its request. */
export class HttpSession {
  /** Where everything goes on the older transport. */
  stream: ServerResponse | undefined;
  /** Where a live server's messages go that belong to no request. */
  listening: ServerResponse | undefined;
  private readonly responses = new Map<JsonObject, ServerResponse>();
  private readonly server: ServerEnd;

  constructor(connect: Connect) {
    this.server = connect({
      send: (message, about) => this.write(lineOf(message), about, isResponse(message)),
      sendLine: (line, about) => this.write(line, about, true),
      hangUp: () => this.cut(),
    });
  }

  get ended(): ServerEnd["ended"] {
    return this.server.ended;
  }

  get isIdle(): boolean {
    return this.responses.size === 0 && !this.listening;
  }

  /** Passes on a message. A request of Streamable HTTP comes with the response that will carry its answer. */
  receive(message: JsonObject, response?: ServerResponse): void {
    if (response) {
      this.responses.set(message, response);
      response.once("close", () => {
        // In the modern era, closing the stream is how a client cancels.
        if (this.responses.delete(message) && isModernRequest(message)) {
          this.server.send(
            { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: message.id } },
            message,
          );
        }
      });
    }
    for (const [request, open] of this.responses) {
      if (request.id === cancelledBy(message) && this.responses.delete(request)) open.end();
    }
    this.server.send(message);
  }

  async close(): Promise<void> {
    this.cut();
    void this.server.finish();
    await this.server.destroy();
  }

  private write(line: Buffer, about: JsonObject | undefined, isLast: boolean): void {
    const own = about && this.responses.get(about);
    // A response that is no stream can hold the reply alone.
    const response = own && (isLast || own.headersSent) ? own : (this.stream ?? (isLast ? undefined : this.listening));
    if (!response || response.writableEnded) return;
    if (response.headersSent) response.write(`event: message\ndata: ${line}\n\n`);
    else if (isLast) response.writeHead(200, { "content-type": "application/json" }).end(line);
    if (!own || !isLast) return;
    // Not at once: a fault may send the reply twice.
    queueMicrotask(() => {
      this.responses.delete(about);
      own.end();
    });
  }

  private cut(): void {
    const open = [...this.responses.values(), this.stream, this.listening];
    this.responses.clear();
    for (const response of open) response?.destroy();
  }
}
