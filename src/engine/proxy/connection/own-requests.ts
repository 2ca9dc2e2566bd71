import { type JsonObject, objectOf, stringOf } from "../../base/json.js";
import { within } from "../../base/wait.js";
import { isResponse } from "../../model/mcp.js";
import { isModernRequest, metaOf } from "../../protocol/messages.js";
import { ToolPages } from "../../protocol/tool-pages.js";

const ANSWER_MS = 60_000;
const OURS = "shakedown-";

/** Our own requests, slipped into a client's connection under ids that cannot be the client's. */
export class OwnRequests {
  private readonly waiting = new Map<unknown, (reply: JsonObject) => void>();
  private readonly prefix = `${OURS}${process.pid}-`;
  private asked = 0;

  constructor(private readonly send: (message: JsonObject) => void) {}

  /** The result; `undefined` after an error or silence. */
  async ask(method: string, params: JsonObject): Promise<JsonObject | undefined> {
    const id = `${this.prefix}${++this.asked}`;
    const answered = new Promise<JsonObject>((resolve) => this.waiting.set(id, resolve));
    this.send({ jsonrpc: "2.0", id, method, params });
    const reply = await within(answered, ANSWER_MS);
    this.waiting.delete(id);
    return reply?.result ? objectOf(reply.result) : undefined;
  }

  /** Takes a message if it answers one of ours, however late. */
  takes(message: JsonObject): boolean {
    if (!isResponse(message) || !stringOf(message.id).startsWith(this.prefix)) return false;
    this.waiting.get(message.id)?.(message);
    return true;
  }

  /** The server's tools as they are now, asked for in the era of the client's `request`. */
  async tools(request: JsonObject): Promise<JsonObject[] | undefined> {
    const { progressToken: _, ...meta } = metaOf(request);
    const modern = isModernRequest(request);
    const pages = new ToolPages();
    while (!pages.end) {
      const result = await this.ask("tools/list", { cursor: pages.cursor, _meta: modern ? meta : undefined });
      if (result) pages.add(result);
      else pages.refuse();
      if (!result && !pages.end) return undefined;
    }
    return pages.end === "whole" || pages.end === "repeats" ? pages.tools : undefined;
  }

  abandon(): void {
    for (const settle of this.waiting.values()) settle({});
  }
}
