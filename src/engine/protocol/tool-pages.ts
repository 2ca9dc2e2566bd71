import { arrayOf, canonical, isObject, type JsonObject } from "../base/json.js";
import type { ToolInfo } from "../model/mcp.js";

export const MAX_PAGES = 1000;

/**
 * How a list ended. `whole`: with no cursor. `repeats`: its last cursor led only to tools that had been listed, in a
 * way that the official client survives or that an empty cursor explains. `loops`: its cursors go round several pages.
 */
export type ListEnd = "whole" | "repeats" | "loops" | "too-long";

/** Puts a tool list together from its pages. Any string is a cursor, the empty one too. */
export class ToolPages {
  readonly tools: ToolInfo[] = [];
  /** What to ask for next. Absent for the first page. */
  cursor: string | undefined;
  end: ListEnd | undefined;
  private readonly followed = new Set<string>();
  private readonly listed = new Set<string>();
  private pages = 0;

  /** Takes the result of asking with `cursor`. */
  add(result: JsonObject): void {
    const { cursor } = this;
    const next = typeof result.nextCursor === "string" ? result.nextCursor : undefined;
    const page = arrayOf(result.tools).filter(
      (tool): tool is ToolInfo => isObject(tool) && typeof tool.name === "string",
    );
    const isOnlyPage = cursor === undefined && next === undefined;
    const prints = isOnlyPage ? [] : page.map(canonical);
    if (cursor !== undefined) this.followed.add(cursor);
    if (cursor !== undefined && prints.every((print) => this.listed.has(print))) {
      if (next === cursor || (cursor === "" && page.length > 0)) this.end = "repeats";
      else if (next !== undefined && this.followed.has(next)) this.end = "loops";
      if (this.end) return;
    }
    for (const print of prints) this.listed.add(print);
    for (const tool of page) this.tools.push(tool);
    this.cursor = next;
    if (next === undefined) this.end = "whole";
    else if (++this.pages >= MAX_PAGES) this.end = "too-long";
  }

  /** Takes an error in place of a page. A server that ends its list with an empty cursor may refuse to be given it. */
  refuse(): void {
    if (this.cursor === "") this.end = "repeats";
  }
}
