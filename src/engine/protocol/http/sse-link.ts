import type { JsonObject } from "../../base/json.js";
import { Inconclusive } from "../../model/event.js";
import { HttpLinkBase, requestIdOf } from "./base-link.js";
import { contentTypeOf, readStream } from "./client.js";

/** The HTTP+SSE transport of 2024-11-05: one stream carries every reply, and names the URL to post to. */
export class SseLink extends HttpLinkBase {
  private postTo: Promise<URL> | undefined;

  protected async post(body: string, message: JsonObject | undefined, onSent: () => void): Promise<void> {
    this.postTo ??= this.connect();
    const headers = { "content-type": "application/json" };
    const response = await this.client.request({ method: "POST", url: await this.postTo, headers, body, onSent });
    if (this.cutIfAsked(requestIdOf(message), response)) return;
    await this.readPlain(response, "POST", message ? "sse-message" : "garbage", message);
  }

  async close(): Promise<void> {
    this.destroy();
  }

  private async connect(): Promise<URL> {
    const response = await this.client.request({ method: "GET", headers: { accept: "text/event-stream" } });
    if (response.statusCode !== 200 || contentTypeOf(response) !== "text/event-stream") {
      await this.readPlain(response, "GET", "sse-connect");
      throw new Inconclusive(
        `The url answered ${response.statusCode} and no event stream. Check its path and the transport.`,
      );
    }
    this.note(response, "GET", "sse-connect");
    const base = this.client.endpoint.url;
    return new Promise((resolve) => {
      const read = (): Promise<void> =>
        readStream(response, ({ event = "message", data }) => {
          if (event === "message") this.deliver(data);
          if (event !== "endpoint") return;
          if (!URL.canParse(data, base.href)) throw new Inconclusive("The target's endpoint event is not a URL.");
          resolve(new URL(data, base));
        });
      void this.attempt(read).then(() => this.unanswered());
    });
  }
}
