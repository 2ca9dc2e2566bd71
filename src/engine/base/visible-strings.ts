import { mapStrings } from "./json.js";
import { visible } from "./quote.js";

/** A copy for a reader. Line breaks and tabs stay, and every other hidden character is spelled out. */
export function visibleStrings<T>(value: T): T {
  return mapStrings(value, (text) => text.replace(/[^\n\t]+/g, visible));
}

/** A copy without what a command's output has only for a terminal: colours, and a return before a line break. */
export function withoutTerminalCodes<T>(value: T): T {
  return mapStrings(value, (text) => text.replace(/\p{Cc}\[[\d;]*m|\r(?=\n)/gu, ""));
}
