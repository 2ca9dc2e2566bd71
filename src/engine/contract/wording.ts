import { diffWords } from "diff";
import { stringifyJson } from "../base/json.js";
import { quote } from "../base/quote.js";

const SHOWN_WHOLE = 160;
const MOST_PIECES = 6;
const DIFF_MS = 200;

/** How a text changed. A long one shows only the passages that differ, since that is where something gets slipped in. */
export function rewording(before: unknown, after: unknown): string {
  const [old = "", now = ""] = [before, after].map((text) =>
    typeof text === "string" ? text : (stringifyJson(text) ?? ""),
  );
  if (old === "") return `added ${quote(now, 400)}`;
  if (now === "") return `removed ${quote(old, SHOWN_WHOLE)}`;
  const whole = `now ${quote(now, 2 * SHOWN_WHOLE)}, was ${quote(old, SHOWN_WHOLE)}`;
  if (Math.max(old.length, now.length) <= SHOWN_WHOLE) return whole;
  const pieces = diffWords(old, now, { timeout: DIFF_MS })?.filter(({ added, removed }) => added || removed) ?? [];
  if (pieces.length > 0 && pieces.length <= MOST_PIECES)
    return pieces.map(({ added, value }) => `${added ? "added" : "removed"} ${quote(value.trim(), 300)}`).join(", ");
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  const from = Math.max(0, same - 20);
  return from === 0
    ? whole
    : `from character ${from} now ${quote(now.slice(from), 2 * SHOWN_WHOLE)}, was ${quote(old.slice(from), SHOWN_WHOLE)}`;
}
