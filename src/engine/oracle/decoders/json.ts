import { nestsDeeper, parseJson } from "../../base/json.js";

/** Deeper than any store nests, and shallow enough to walk by recursion. */
const MAX_NESTING = 128;

/** The object or array that a text holds as a whole, if it does. */
export function decodeJson(text: string): unknown {
  const value = /^\s*[{[]/.test(text) ? parseJson(text) : undefined;
  return nestsDeeper(value, MAX_NESTING) ? undefined : value;
}

/** JSON with prose around it, as in `Found 2: [...]`: the prose before, the value and the prose after. */
export function decodeEmbeddedJson(text: string): unknown[] | undefined {
  const start = text.search(/[{[]/);
  const end = Math.max(text.lastIndexOf("}"), text.lastIndexOf("]")) + 1;
  const value = start === -1 ? undefined : decodeJson(text.slice(start, end));
  return value === undefined ? undefined : [text.slice(0, start).trim(), value, text.slice(end).trim()].filter(Boolean);
}
