// The state as a tool's reply, or as a resource.
import { canonical, isObject, type JsonObject, objectOf, parseJson, stringifyJson } from "../base/json.js";
import { named } from "../base/quote.js";
import { Inconclusive } from "../model/event.js";
import { textsOf } from "../model/mcp.js";
import { problemOf } from "../protocol/peer.js";
import type { ObserverHost, Reading } from "./observer.js";

/** Texts as one JSON value: each parsed where it is JSON, and several as a list. */
export function valueOfTexts(texts: readonly string[]): unknown {
  const values = texts.map((text) => parseJson(text) ?? text);
  return values.length === 1 ? values[0] : values;
}

/** Whether structured content only says again what the text says, as it is or wrapped in one field. */
function repeatsText(structured: unknown, texts: readonly string[]): boolean {
  const [only, ...others] = Object.values(objectOf(structured));
  const inner = others.length === 0 && only !== undefined ? [only] : [];
  // A list of one is also given as one block for its item.
  const item = Array.isArray(inner[0]) && inner[0].length === 1 ? inner[0] : [];
  const forms = [structured, ...inner, ...item];
  if (texts.length === 1 && forms.some((form) => form === texts[0] || stringifyJson(form) === texts[0])) return true;
  const text = canonical(valueOfTexts(texts));
  return forms.some((form) => canonical(form) === text);
}

export async function readQuery(
  host: ObserverHost,
  name: string,
  method: string,
  params: JsonObject,
): Promise<Reading> {
  const answer = await host.ask(method, params);
  const failed = (text: string): Reading => ({
    sources: [{ name, role: "data", failed: true, text }],
    asJson: () => undefined,
  });
  if (answer.kind === "none")
    throw new Inconclusive(`The state was not read: ${named(name)} got ${problemOf(answer)}.`);
  if (answer.kind === "error") return failed(problemOf(answer) ?? "");
  const { structuredContent: structured, ...result } = answer.result;
  if (result.resultType === "input_required")
    throw new Inconclusive(`The state was not read: ${named(name)} asks for input.`);
  if (result.isError === true) return failed(textsOf(answer.result).join("\n"));
  const texts = textsOf(result);
  const hasMore = structured !== undefined && structured !== null && !repeatsText(structured, texts);
  return {
    sources: [
      ...texts.map((text) => ({ name, role: "data" as const, text })),
      ...(hasMore ? [{ name: "structuredContent", role: "data" as const, text: stringifyJson(structured) }] : []),
    ],
    asJson(expression) {
      const value = valueOfTexts(texts);
      if (!isObject(structured)) return value;
      const words = new Set(expression.match(/[\p{L}\p{N}_]+/gu));
      const isMeant = Object.keys(structured).some((key) => words.has(key) && !(key in objectOf([value].flat()[0])));
      return isMeant || typeof value === "string" || texts.length === 0 ? structured : value;
    },
  };
}
