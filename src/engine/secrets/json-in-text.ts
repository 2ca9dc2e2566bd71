import { parseJson } from "../base/json.js";

const OPENING = /\{\s*"|\[\s*[[{"]/g;
/** How many times a text may be read through, so that brackets which never close cost little. */
const MOST_PASSES = 4;

/** Just after the bracket that closes the one at `start`, or else the text's end. */
function endOf(text: string, start: number): number {
  let [depth, inString] = [0, false];
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (character === '"') inString = !inString;
    else if (inString) {
      if (character === "\n") return at;
    } else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return at + 1;
  }
  return text.length;
}

/** The JSON objects and lists that stand among other words, as in an error that quotes a response. */
export function jsonIn(text: string): unknown[] {
  const found: unknown[] = [];
  let [reach, left] = [0, MOST_PASSES * text.length];
  for (const { index } of text.matchAll(OPENING)) {
    if (left < 0) break;
    if (index < reach) continue;
    const end = endOf(text, index);
    left -= end - index;
    const parsed = parseJson(text.slice(index, end));
    if (parsed === undefined) continue;
    found.push(parsed);
    reach = end;
  }
  return found;
}
