// The library starts `replay` and `proxy` with a channel, over which it learns the urls, gives orders, stops them, and
// gets the result. src/replay.cts is the other end.
import { type JsonObject, objectOf } from "../engine/base/json.js";
import { messageOf } from "../engine/base/user-error.js";
import type { Addresses } from "../engine/proxy/listen.js";
import type { Invocation } from "./invocation.js";

export class Channel {
  /** What came with the order to close. */
  closing: JsonObject = {};
  private readonly process: NodeJS.Process | undefined;

  constructor(private readonly invocation: Pick<Invocation, "host" | "context" | "print">) {
    this.process = invocation.host.process?.send ? invocation.host.process : undefined;
  }

  get isOpen(): boolean {
    return this.process?.connected ?? false;
  }

  /** Says where it is served, and resolves when that is to end. `obey` may throw, which the library's caller gets. */
  serve(doing: string, addresses: Addresses, obey?: (order: JsonObject) => void): Promise<void> {
    const { process, invocation } = this;
    const { signal } = invocation.context;
    const { url, sseUrl } = addresses;
    invocation.print({
      data: { url, sseUrl },
      text: `${doing} at ${url} (Streamable HTTP) and ${sseUrl} (SSE). Stop it with Ctrl-C.`,
    });
    return new Promise((resolve) => {
      if (signal.aborted || process?.connected === false) return resolve();
      signal.addEventListener("abort", () => resolve());
      process?.on("disconnect", resolve).on("message", (message) => {
        const order = objectOf(message);
        if (order.close) {
          this.closing = objectOf(order.close);
          return resolve();
        }
        try {
          obey?.(order);
          process.send?.({});
        } catch (error) {
          process.send?.({ refusal: messageOf(error) });
        }
      });
      process?.send?.(addresses);
    });
  }

  end(result: object): void {
    if (this.isOpen) this.process?.send?.(result, () => this.isOpen && this.process?.disconnect());
  }
}
