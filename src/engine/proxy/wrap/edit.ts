import { canonical, isObject, type JsonObject } from "../../base/json.js";

export type Path = readonly string[];

/** Changes one field in a config's text and leaves all else, comments included. `undefined` adds or removes it. */
export type Editor = (text: string, table: Path, key: string, before: unknown, after: unknown) => string;

/** How many items a list has gained (or, below zero, lost) at its front, where the rest is the same. */
export function frontChange(before: unknown, after: unknown): number | undefined {
  if (!Array.isArray(before) || !Array.isArray(after)) return undefined;
  const kept = Math.min(before.length, after.length);
  return kept > 0 && canonical(before.slice(-kept)) === canonical(after.slice(-kept))
    ? after.length - before.length
    : undefined;
}

/** Turns one entry into another, a field at a time. Additions come first, so that the entry is never empty. */
export function editEntry(text: string, editor: Editor, table: Path, before: JsonObject, after: JsonObject): string {
  const keys = Object.keys({ ...after, ...before }).filter(
    (key) => canonical([key in before, before[key]]) !== canonical([key in after, after[key]]),
  );
  return keys
    .sort((a, b) => Number(b in after) - Number(a in after))
    .reduce((edited, key) => {
      const [old, now] = [before[key], after[key]];
      return isObject(old) && isObject(now)
        ? editEntry(edited, editor, [...table, key], old, now)
        : editor(edited, table, key, old, now);
    }, text);
}
