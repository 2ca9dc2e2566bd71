import { type JsonObject, objectOf, parseExactJson, stringifyJson } from "../base/json.js";
import { valuesIn } from "../oracle/words.js";

export const textsIn = (value: unknown): string[] => valuesIn(value).filter((one) => typeof one === "string");

/** The arguments with `padding` after one of their texts. Content is where the token is, unless that is a path in `dir`. */
export function withLongerText(given: JsonObject, padding: string, token: string, dir: string): JsonObject {
  const rank = (text: string): number => (text.includes(dir) ? 0 : text.includes(token) ? 2 : 1);
  const [chosen] = textsIn(given).sort((a, b) => rank(b) - rank(a));
  let left = 1;
  return objectOf(
    parseExactJson(stringifyJson(given, (_, value) => (value === chosen && left-- > 0 ? value + padding : value))),
  );
}
