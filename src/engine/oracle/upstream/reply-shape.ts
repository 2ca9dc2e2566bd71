// Whether a reply is, but for the API's data, the one that a call gets when all goes well.
import { isObject, parseJson } from "../../base/json.js";
import { normalize } from "../../base/mask.js";
import type { Attempt } from "../../model/history.js";
import { textsOf } from "../../model/mcp.js";
import { marksOfText } from "../replies.js";
import { labelledNumbers } from "../words.js";

/** What programs print for a value that is not there. */
const BLANK = /^(undefined|null|none|nan|nil)$|=null$/i;

export interface Reply {
  attempt: Attempt;
  dir: string;
}

const blocksOf = ({ attempt }: Reply): string[] => textsOf(attempt.reply?.result);

/** Where a JSON value holds something. `{"failed": [1]}` has a place that `{"failed": []}` has not. */
function placesIn(value: unknown, path: string, depth: number = 0): string[] {
  if (value === null || value === undefined || value === "" || depth > 8) return [];
  if (Array.isArray(value)) return value.slice(0, 50).flatMap((item) => placesIn(item, `${path}[]`, depth + 1));
  if (!isObject(value)) return [path];
  return Object.entries(value).flatMap(([key, item]) =>
    placesIn(item, `${path}.${/\d/.test(key) ? "*" : key}`, depth + 1),
  );
}

function marksOf(reply: Reply): string[] {
  return blocksOf(reply).flatMap((text) => [...marksOfText(text, reply.dir), ...placesIn(parseJson(text), "§")]);
}

const numbersOf = (reply: Reply): ReturnType<typeof labelledNumbers> =>
  labelledNumbers(blocksOf(reply).join("\n").slice(0, 2000), reply.dir);

/** It may lack anything, but has no word, place or fixed number that the `usual` replies lack: "0 of 1 saved" is another. */
export function isShapedLike(reply: Reply, usual: readonly Reply[]): boolean {
  const known = new Set(usual.flatMap(marksOf));
  if (!marksOf(reply).every((mark) => known.has(mark) || BLANK.test(mark))) return false;
  const numbers = usual.map(numbersOf);
  return numbersOf(reply).every(({ label, value }) => {
    const seen = numbers.map((all) => all.filter((one) => one.label === label).map((one) => one.value));
    return seen.flat().includes(value) || (new Set(seen.map(String)).size > 1 && value !== 0);
  });
}

export function isSameReply(a: Reply, b: Reply): boolean {
  const [one, other] = [a, b].map((reply) => normalize(blocksOf(reply).join("\n"), reply.dir));
  return one === other;
}

/** These words never make an error of anything: they only keep a reply from being taken for a success. */
export function replyLooksLikeError(text: string): boolean {
  return /^\W*(error|failed|exception)\b|"error"\s*:\s*["{]|cannot read propert|is not (a function|iterable)|\b(Key|Type|Attribute|Zod|Validation)Error\b/i.test(
    text,
  );
}
