// What one call has made or named that another may need, and which argument of that other it is likely to be for.
import { isContainer, isNumeric, type JsonObject, parseJson } from "../base/json.js";
import { holdsToken } from "../base/tokens.js";
import { type ToolInfo, textsOf } from "../model/mcp.js";
import { isPath, nounsOf, wordsOfName } from "../plan/draft/names.js";
import { valueInReply } from "../trial/reply-path.js";
import type { Recipe, Value } from "./recipe.js";
import type { Slot } from "./slots.js";

const MOST_FROM_A_REPLY = 8;
const NAMING = /^(id|uuid|guid|key|slug|name|title|number|ref|handle|code|sku|path|file|filename|uri)$/;
const ID = /^(id|uuid|guid|number)$/;

export interface Offer {
  value: Extract<Value, { from: Recipe }>;
  /** The argument or field that held it. */
  name: string;
  /** What it names: the nouns of its tool, and of the fields around it. */
  nouns: string[];
  isNumber: boolean;
  /** Each call of its tool makes a new one. What a reader lists is the same record every time. */
  isMade?: boolean;
}

const lastNounOf = (name: string): string => nounsOf(name).at(-1) ?? "";
export const isIdName = (name: string): boolean => ID.test(lastNounOf(name));
/** Whether an argument may well name a record. */
export const isNaming = (name: string): boolean =>
  NAMING.test(lastNounOf(name)) || /^(from|to|source|target|parent)/.test(name);

/** A hash or a handle, which no guess would hit. */
const isOpaque = (value: unknown): boolean => typeof value === "string" && /^(?=.*\d)[\w+/=.:-]{12,}$/.test(value);

/** The shallowest first. Of a list, the first item. */
function fieldsIn(top: unknown): Array<{ path: string[]; value: unknown }> {
  const fields = [{ path: [] as string[], value: top }];
  for (const { path, value } of fields)
    if (isContainer(value) && path.length < 4 && fields.length < 400)
      for (const [key, item] of Object.entries(value).slice(0, Array.isArray(value) ? 1 : 60))
        if (/^[\w-]+$/.test(key) && !holdsToken(key)) fields.push({ path: [...path, key], value: item });
  return fields.filter(
    ({ value }) => (typeof value === "string" && value !== "" && value.length < 300) || isNumeric(value),
  );
}

/** `required`: the names of arguments that some tool must be given. A handle in a field of such a name is offered too. */
export function offersOf(from: Recipe, result: JsonObject, writes: boolean, required: ReadonlySet<string>): Offer[] {
  const nouns = nounsOf(from.tool.name);
  const given = from.values.flatMap(([{ name, path }, value]): Offer[] =>
    writes && "literal" in value && typeof value.literal === "string" && value.literal.includes("{{token}}")
      ? [
          {
            value: { from, given: value.literal },
            name,
            nouns: [...nouns, ...nounsOf(path.slice(0, -1).join(" "))],
            isNumber: false,
          },
        ]
      : [],
  );
  const fields = fieldsIn(result.structuredContent ?? parseJson(textsOf(result)[0] ?? ""));
  const answered = fields.flatMap(({ path, value }): Offer[] => {
    const name = path.findLast((key) => !/^\d+$/.test(key)) ?? "name";
    // What only echoes an argument is offered as that.
    const isEcho = given.length > 0 && String(value).length === 15 && holdsToken(String(value));
    const isUsable =
      NAMING.test(lastNounOf(name)) ||
      (path.length === 1 && required.has(name) && isOpaque(value)) ||
      /^\d+$/.test(path.at(-1) ?? "");
    const around = [...nouns, ...nounsOf(path.join(" "))];
    return isUsable && !isEcho && path.length > 0
      ? [{ value: { from, answered: path.join(".") }, name, nouns: around, isNumber: /^\d+$/.test(String(value)) }]
      : [];
  });
  const inProse = answered.some(({ name }) => isIdName(name)) ? undefined : valueInReply(result, "id");
  const prose: Offer[] =
    inProse === undefined || isContainer(inProse)
      ? []
      : [{ value: { from, answered: "id" }, name: "id", nouns, isNumber: /^\d+$/.test(String(inProse)) }];
  return [...given, ...prose, ...answered.slice(0, MOST_FROM_A_REPLY)].map((offer) => ({ ...offer, isMade: writes }));
}

const isSameWord = (a: string, b: string): boolean => [a, b].includes(`${a.length < b.length ? a : b}ing`) || a === b;

/** Higher is likelier. From 5 on, it is the best guess for an argument that names a record. */
export function fitOf({ name, nouns, isNumber, value }: Offer, slot: Slot, tool: ToolInfo): number {
  if (slot.type !== "string" && !isNumber) return 0;
  const about = (words: readonly string[]): boolean =>
    words.some((word) => !NAMING.test(word) && nouns.some((noun) => isSameWord(noun, word)));
  const isPathOffered = isPath(name) || ("given" in value && /[/.]/.test(value.given));
  return (
    (about(nounsOf(slot.name)) ? 5 : 0) +
    (about(nounsOf(`${tool.name} ${slot.path.slice(0, -1).join(" ")}`)) ? 2 : 0) +
    (about(nounsOf(wordsOfName(slot.description.slice(0, 200)).join(" "))) ? 1 : 0) +
    (lastNounOf(name) === lastNounOf(slot.name) ? 2 : 0) +
    (isIdName(name) === isIdName(slot.name) ? 1 : 0) +
    (NAMING.test(lastNounOf(name)) ? 1 : 0) +
    (isPathOffered === isPath(slot.name) ? 0 : -2)
  );
}
