// The values that are tried in one argument, the likeliest first.

import { arrayOf, mapStrings } from "../base/json.js";
import type { ToolInfo } from "../model/mcp.js";
import { isPath, looksReadOnly, nounsOf, verbOf, wordsOfName } from "../plan/draft/names.js";
import { fitsPattern } from "../plan/draft/pattern.js";
import { SAMPLE_TEXT, sampleArguments } from "../plan/draft/sample.js";
import { escapePlaceholders } from "../plan/placeholders.js";
import { endingsIn, examplesIn } from "./hints.js";
import { fitOf, isIdName, isNaming, type Offer } from "./offers.js";
import type { Value } from "./recipe.js";
import type { Slot } from "./slots.js";

const MOST_OFFERS = 5;
const LIKELY = 5;
/** How much worse a record of its own may fit, and still be tried before one that a reader listed. */
const MADE = 2.5;
export const PLAIN_WORD = "example";

const literals = (...values: unknown[]): Value[] => values.map((literal) => ({ literal }));

export const isProse = (name: string): boolean =>
  /name|title|text|content|body|message|note|description|comment|key|value|label|summary|subject|memo|observation/i.test(
    name,
  );

export const isIdempotencyKey = ({ name, description }: Slot): boolean =>
  /idempoten|dedup/i.test(name) ||
  (/(key|id|token|nonce)$/i.test(name) && /idempoten|dedup|safe to retry/i.test(description));

/** As `orderId` does in `place_order`, and `customerId` does not. */
export const namesItsSubject = ({ name }: Slot, tool: ToolInfo): boolean =>
  nounsOf(name).every((noun) => isNaming(noun) || nounsOf(tool.name).includes(noun));

const isPathSlot = ({ name, description, rules }: Slot): boolean =>
  !/^ur[il]$/.test(String(rules.format)) &&
  !/\bur[il]\b/i.test(description) &&
  (isPath(name) || /^(the )?(absolute |relative |file )*path\b/i.test(description));

/** What the schema alone suggests. */
function suggested({ name, rules, type }: Slot): unknown {
  const schema = { required: ["value"], properties: { value: { ...rules, type } } };
  const { value } = sampleArguments(schema, { byName: () => undefined, guessed: () => {} }, false);
  const isFree =
    type === "string" &&
    !["enum", "const", "format", "pattern"].some((rule) => rule in rules) &&
    !(Number(rules.maxLength) < 15);
  return isFree && isProse(name) && !String(value).includes("{{token}}") ? "{{token}}" : value;
}

/** `error` may name the ending that it wants. */
function paths(slot: Slot, tool: ToolInfo, error: string): Value[] {
  const verb = verbOf(tool.name);
  const endings = [
    ...new Set([
      ...endingsIn(`${slot.description} ${error}`),
      ...endingsIn(String(tool.description ?? "")).slice(0, 1),
      ".txt",
      ".md",
    ]),
  ];
  const both = (name: string): string[] =>
    /relative|file ?name/i.test(`${slot.name} ${slot.description}`)
      ? [name, `{{dir}}/${name}`]
      : [`{{dir}}/${name}`, name];
  const fresh = endings.flatMap((ending) => literals(...both(`{{token}}${ending}`)));
  const existing = endings
    .filter((ending) => /^\.(txt|md)$/.test(ending))
    .flatMap((ending) =>
      both(`sample${ending}`).map((literal): Value => ({ literal, file: [`sample${ending}`, SAMPLE_TEXT] })),
    );
  const [here, newFolder] = [literals("{{dir}}", "."), literals(...both("{{token}}"))];
  const isFolder =
    /dir|folder|tree|root|repo|project|workspace|vault/.test(nounsOf(slot.name).join(" ")) ||
    /dir|folder|tree|^(list|search)/.test(tool.name);
  const isNew = /^(dest|new|out|target)/.test(slot.name) || (!looksReadOnly(tool) && verb !== "changes");
  const makesFolder = isFolder && isNew && /dir|folder/.test(tool.name);
  const order = isFolder
    ? makesFolder
      ? [newFolder, here, fresh]
      : [here, existing, fresh]
    : isNew
      ? [fresh, existing, here, newFolder]
      : [existing, here, fresh];
  // The first of each kind, before the second of any.
  return [0, 1, 2, 3].flatMap((rank) => order.flatMap((kind) => kind[rank] ?? []));
}

/** `error` may name the format that it wants. */
function texts(slot: Slot, tool: ToolInfo, error: string): Value[] {
  const { name, description } = slot;
  const hints = `${description} ${error.includes(name) ? error : ""}`;
  const words = wordsOfName(name).join(" ");
  const isSql =
    /^(sql|query|statement)$/.test(name) &&
    /\bsql|\b(select|insert)\b/i.test(`${name} ${description} ${tool.description}`);
  const statements = [
    "INSERT INTO notes (text) VALUES ('{{token}}')",
    "CREATE TABLE IF NOT EXISTS notes (text TEXT)",
    "SELECT * FROM notes",
  ];
  const shaped = [
    ...(isSql ? (looksReadOnly(tool) ? statements.toReversed() : statements) : []),
    ...(/^(old|search|find|original)\b/.test(words) && verbOf(tool.name) === "changes" ? ["line {{n}}."] : []),
    ...(/\b(url|uri|link|webhook)s?$/.test(words) ? ["https://example.invalid/{{token}}"] : []),
    ...(/\bemails?( address)?$/.test(words) || (/^(to|from|cc)$/.test(words) && /mail/i.test(description))
      ? ["{{token}}@example.invalid"]
      : []),
    ...(/YYYY-MM-DD(?![T ]H)/i.test(hints) ? ["2030-01-02"] : []),
    ...(/\b(date|day|time|at|due|deadline)$/.test(words) || /ISO.?8601|RFC.?3339|YYYY|invalid (date|time)/i.test(hints)
      ? ["2030-01-02T03:04:05Z", "2030-01-02"]
      : []),
    ...(/\bHH:MM/i.test(hints) ? ["03:04"] : []),
    ...(/\bjson\b/i.test(`${words} ${description}`) ? ['{"text": "{{token}}"}'] : []),
  ];
  const [own, examples] = [suggested(slot), examplesIn(description)];
  const usual =
    isIdName(name) && !isIdempotencyKey(slot) && own === "{{token}}" && verbOf(tool.name) !== "creates"
      ? [...examples, "1", own]
      : [own, ...examples];
  const all = [...(slot.rules.format ? [own] : []), ...shaped, ...usual, PLAIN_WORD, "1", "{{token}}"];
  const fitting = all.filter((text) => fitsPattern(slot.rules.pattern, String(text)));
  return literals(...(fitting.length > 0 ? fitting : all));
}

export function candidatesFor(slot: Slot, tool: ToolInfo, offers: readonly Offer[], error: string = ""): Value[] {
  const { type, rules, name } = slot;
  if (rules.const !== undefined || rules.enum)
    return literals(...mapStrings([rules.const ?? arrayOf(rules.enum)].flat().slice(0, 8), escapePlaceholders));
  if (type === "object") return literals(rules.properties ? {} : { text: "{{token}}" }, {});
  if (type === "boolean") return literals(rules.default ?? /confirm|force/i.test(name), true, false);
  const isNumber = type !== "string";
  const own = isNumber
    ? literals(suggested(slot), 1, 0, 10)
    : isPathSlot(slot)
      ? [...paths(slot, tool, error), ...literals("{{token}}", PLAIN_WORD)]
      : texts(slot, tool, error);
  if (isIdempotencyKey(slot)) return own;
  const fitting = offers
    .filter(({ value }) => value.from.tool !== tool)
    .map((offer) => ({ offer, fit: fitOf(offer, slot, tool) }))
    .filter(({ fit }) => fit > 0)
    // Calls that race on one record that was there already hide a lost update.
    .sort((a, b) => b.fit - a.fit + MADE * (Number(b.offer.isMade) - Number(a.offer.isMade)))
    .slice(0, MOST_OFFERS);
  // A tool that makes something is given a new name for that, and the names of others that it refers to.
  const isOwnName =
    verbOf(tool.name) === "creates" && namesItsSubject(slot, tool) && !/^(from|to|source|target|parent)/.test(name);
  const refers = !isOwnName && !/^(new|dest)/.test(name) && !isPathSlot(slot) && (isNaming(name) || !isProse(name));
  // Any id that a call gave is a better guess than a number that works only for what the exploring has made.
  const isLikely = ({ fit, offer }: (typeof fitting)[number]): boolean =>
    refers && (fit >= (isNaming(name) ? LIKELY - 1 : LIKELY + 1) || (isIdName(name) && isIdName(offer.name)));
  const valuesOf = (likely: boolean): Value[] =>
    fitting.filter((one) => isLikely(one) === likely).map(({ offer }) => offer.value);
  const [first, ...later] = own;
  return [
    ...valuesOf(true),
    ...(first ? [first] : []),
    ...valuesOf(false).slice(0, 2),
    ...later,
    ...valuesOf(false).slice(2),
  ];
}
