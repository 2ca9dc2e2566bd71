import { type JsonObject, objectOf, stringOf } from "../../base/json.js";
import { sleep, within } from "../../base/wait.js";
import { isResponse } from "../../model/mcp.js";
import type { Call, Frame } from "../../model/recording.js";
import { cancelledBy, isRequest, metaOf, paramsOf } from "../../protocol/messages.js";
import { LAST_ANSWERS_MS } from "../connection/child.js";
import type { ClientEnd } from "../connection/ends.js";

/** How long a replayed call waits for the client to answer a request of the server's. */
const CLIENT_MS = 30_000;

/** Acts out recorded calls for one client: their notifications, the server's own requests, then the reply. */
export class Player {
  private readonly playing = new Map<Promise<void>, { id: unknown; stop: AbortController }>();
  private readonly asked = new Map<unknown, () => void>();
  private capabilities: JsonObject = {};
  private requests = 0;

  /** `pace` scales the recorded times; 0 leaves them out. */
  constructor(
    private readonly client: ClientEnd,
    private readonly pace: number,
  ) {}

  /** Shows it every message from the client. Returns whether that was an answer to a request of ours. */
  hears(message: JsonObject): boolean {
    if (message.method === "initialize") this.capabilities = objectOf(paramsOf(message).capabilities);
    for (const { id, stop } of this.playing.values()) if (id === cancelledBy(message)) stop.abort();
    const answered = isResponse(message) ? this.asked.get(message.id) : undefined;
    answered?.();
    return answered !== undefined;
  }

  play(request: JsonObject, call: Call | undefined, reply: JsonObject): void {
    const stop = new AbortController();
    const done: Promise<void> = this.act(request, call, reply, stop.signal)
      .catch((error) => {
        if (!stop.signal.aborted) throw error;
      })
      .finally(() => this.playing.delete(done));
    this.playing.set(done, { id: request.id, stop });
  }

  async finish(): Promise<void> {
    this.capabilities = {};
    for (const answered of this.asked.values()) answered();
    await within(Promise.all(this.playing.keys()), LAST_ANSWERS_MS);
  }

  stop(): void {
    for (const { stop } of this.playing.values()) stop.abort();
  }

  private async act(
    request: JsonObject,
    call: Call | undefined,
    reply: JsonObject,
    signal: AbortSignal,
  ): Promise<void> {
    const began = performance.now();
    const last = call?.reply;
    const before = call?.around.filter(({ seq }) => last && seq < last.seq) ?? [];
    const wait = ({ at }: Frame): Promise<void> =>
      sleep(Math.max(0, began + (at - (call?.request.at ?? 0)) * this.pace - performance.now()), signal);
    for (const frame of before) {
      if (this.pace > 0) await wait(frame);
      if (isRequest(frame.message)) await this.ask(frame.message, request, signal);
      else this.notify(frame.message, request);
    }
    // The official clients handle a notification a turn after a reply that came with it, and by then drop its progress.
    if (before.length > 0) await sleep(10, signal);
    if (this.pace > 0 && last) await wait(last);
    this.client.send(reply, request);
    for (const { message } of call?.around.slice(before.length) ?? []) {
      if (!isRequest(message) && message.method !== "notifications/progress") this.notify(message, request);
    }
  }

  private notify(message: JsonObject, request: JsonObject): void {
    const { progressToken } = metaOf(request);
    if (message.method === "notifications/progress") {
      if (progressToken !== undefined)
        this.client.send({ ...message, params: { ...paramsOf(message), progressToken } }, request);
    } else if (cancelledBy(message) === undefined) this.client.send(message, request);
  }

  /** Only a client that offers sampling, roots or elicitation is asked. The recorded reply follows whatever it says. */
  private async ask(message: JsonObject, request: JsonObject, signal: AbortSignal): Promise<void> {
    if (!(stringOf(message.method).replace(/\/.*/, "") in this.capabilities)) return;
    const id = `replayed-${++this.requests}`;
    const answered = new Promise<void>((resolve) => this.asked.set(id, resolve));
    this.client.send({ ...message, id }, request);
    await within(answered, CLIENT_MS, signal).finally(() => this.asked.delete(id));
  }
}
