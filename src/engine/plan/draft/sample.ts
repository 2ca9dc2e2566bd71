import {
  arrayOf,
  BigInteger,
  isNumeric,
  type JsonObject,
  mapStrings,
  objectOf,
  stringifyJson,
} from "../../base/json.js";
import { named } from "../../base/quote.js";
import { SchemaNode } from "../../base/schema-walk.js";
import { WIDTH } from "../../model/plan.js";
import { escapePlaceholders } from "../placeholders.js";
import { isCopyable } from "./fit.js";
import { fitsPattern, textFitting } from "./pattern.js";

const MAX_DEPTH = 8;
const MOST_ITEMS = 10;
/** A schema that refers to itself several times over asks for more values than there is memory for. */
const MOST_VALUES = 1000;
/** A long value counts as several. */
const CHARACTERS_PER_VALUE = 100;
const TOKEN_LENGTH = 15;

/** A file with a line for each call of a race to change. */
export const SAMPLE_TEXT: string = Array.from({ length: WIDTH + 1 }, (_, index) => `line ${index + 1}.\n`).join("");

const FORMATS: Record<string, string> = {
  "date-time": "2030-01-02T03:04:05Z",
  date: "2030-01-02",
  time: "03:04:05Z",
  duration: "PT1M",
  email: "{{token}}@example.invalid",
  hostname: "{{token}}.invalid",
  ipv4: "127.0.0.1",
  ipv6: "::1",
  uri: "https://example.invalid/{{token}}",
  url: "https://example.invalid/{{token}}",
  uuid: "00000000-0000-4000-8000-000000000001",
};

export interface Sampler {
  /** A value for an argument that its name decides, such as a path; `undefined` to go by the schema. */
  byName(name: string, schema: JsonObject): unknown;
  guessed(note: string): void;
}

/** Arguments that fit a tool's schema: the required ones, and one optional text if nothing else can carry the token. */
export function sampleArguments(inputSchema: unknown, sampler: Sampler, wantsToken: boolean): JsonObject {
  const taken = new Set<unknown>();
  let left = MOST_VALUES;
  const hasRoom = (): boolean => {
    if (left <= 0)
      sampler.guessed("The schema asks for more than a draft can hold. The rest of its arguments are left out.");
    return left > 0;
  };
  const copyable = (value: unknown, name?: string): boolean => {
    if (value === undefined || isCopyable(value)) return true;
    const what = name === undefined ? "An argument's name" : `A value that the schema gives for ${named(name)}`;
    sampler.guessed(`${what} is left out: it is too large for a plan, or is shaped like a credential.`);
    return false;
  };
  const sample = (given: SchemaNode, name: string, depth: number): unknown => {
    const before = --left;
    const value = valueFor(given, name, depth);
    // The parts of an object or an array have been counted one by one.
    left -= Math.floor((name.length + (left === before ? stringifyJson(value).length : 0)) / CHARACTERS_PER_VALUE);
    return value;
  };
  const valueFor = (given: SchemaNode, name: string, depth: number): unknown => {
    const node = given.firstChoice();
    const schema = node.rules;
    // Two arguments from one list, such as from and to, get different values where there are any.
    const choices = "const" in schema ? [schema.const] : arrayOf(schema.enum);
    const fits = (value: unknown): boolean => copyable(value, name);
    const listed = choices.find((value) => !taken.has(value) && fits(value)) ?? choices.find(fits);
    taken.add(listed);
    if (listed !== undefined) return literal(listed);
    const type = [schema.type ?? (schema.properties ? "object" : schema.items ? "array" : "string")]
      .flat()
      .find((one) => one !== "null");
    const suggested = [arrayOf(schema.examples)[0], schema.default].find(
      (one) => one !== undefined && one !== null && fits(one),
    );
    if (depth > MAX_DEPTH) return null;
    if (type === "object" && !schema.properties)
      sampler.guessed(`${named(name)} is an empty object; the schema does not say what goes in it.`);
    if (type === "object") return sampleObject(node, depth);
    if (type === "array") {
      const items = arrayOf(schema.prefixItems ?? schema.items);
      const length = Math.min(
        countOf(schema.maxItems) ?? MOST_ITEMS,
        Math.max(1, Math.min(MOST_ITEMS, countOf(schema.minItems) ?? 1)),
      );
      const values: unknown[] = [];
      while (values.length < (items.length || length) && hasRoom())
        values.push(sample(node.item(values.length), name, depth + 1));
      return values;
    }
    const chosen = sampler.byName(name, { ...schema, type });
    if (chosen !== undefined) return chosen;
    if (type === "string") return sampleText(schema, name, suggested, sampler);
    if (suggested !== undefined) return literal(suggested);
    const value = type === "boolean" ? false : type === undefined ? null : sampleNumber(schema);
    sampler.guessed(`${named(name)} is ${value}; the schema suggests no value.`);
    return value;
  };
  const sampleObject = (node: SchemaNode, depth: number): JsonObject => {
    const required = new Set(node.required);
    const entries = [...required].flatMap((name) =>
      hasRoom() && copyable(name) ? [[escapePlaceholders(name), sample(node.property(name), name, depth + 1)]] : [],
    );
    const filled = Object.fromEntries(entries);
    if (!wantsToken || left <= 0 || JSON.stringify(filled).includes("{{token}}")) return filled;
    const isText = (name: string): boolean => {
      const { type, enum: listed, format, pattern } = node.property(name).firstChoice().rules;
      return (
        !required.has(name) && [type].flat().includes("string") && !listed && !format && !pattern && isCopyable(name)
      );
    };
    const spare = Object.keys(objectOf(node.rules.properties)).find(isText);
    return spare === undefined
      ? filled
      : { ...filled, [escapePlaceholders(spare)]: sample(node.property(spare), spare, depth + 1) };
  };
  return sampleObject(SchemaNode.of(inputSchema).firstChoice(), 0);
}

const literal = (value: unknown): unknown => mapStrings(value, escapePlaceholders);

/** `undefined` for a bound that no length can have. */
const countOf = (bound: unknown): number | undefined =>
  isNumeric(bound) && Number(bound) >= 0 ? Number(bound) : undefined;

function sampleText(schema: JsonObject, name: string, suggested: unknown, sampler: Sampler): unknown {
  const { format, pattern } = schema;
  const minLength = countOf(schema.minLength) ?? 0;
  const maxLength = countOf(schema.maxLength) ?? Number.POSITIVE_INFINITY;
  const isFree = !format && !pattern && maxLength >= TOKEN_LENGTH;
  // An example of free text is the same in every call, so it could not be told from another call's.
  const isProse = /name|title|text|content|body|message|note|description|comment|key|value|label|summary/i.test(name);
  if (suggested !== undefined && !(isFree && isProse)) return literal(suggested);
  if (typeof format === "string" && Object.hasOwn(FORMATS, format)) return FORMATS[format];
  if (typeof pattern === "string" && !fitsPattern(pattern, "{{token}}")) {
    const fitting = textFitting(pattern);
    sampler.guessed(
      `${named(name)} must match a pattern, ${fitting ? "so it has no token" : "and the value given does not"}.`,
    );
    if (fitting) return fitting;
  }
  if (maxLength < TOKEN_LENGTH) return "x".repeat(Math.min(maxLength, Math.max(1, minLength)));
  return `{{token}}${"x".repeat(Math.min(1000, Math.max(0, minLength - TOKEN_LENGTH)))}`;
}

export function sampleNumber({
  minimum,
  maximum,
  exclusiveMinimum,
  exclusiveMaximum,
  multipleOf,
}: JsonObject): number | BigInteger {
  if (minimum instanceof BigInteger && Number(minimum) > 0) return minimum;
  const bound = (inclusive: unknown, exclusive: unknown, step: number, none: number): number =>
    typeof exclusive === "number" ? exclusive + step : typeof inclusive === "number" ? inclusive : none;
  const low = bound(minimum, exclusiveMinimum, 1, Number.NEGATIVE_INFINITY);
  const high = bound(maximum, exclusiveMaximum, -1, Number.POSITIVE_INFINITY);
  if (low > high) return (low + high) / 2;
  const value = Math.min(high, Math.max(low, 1));
  return typeof multipleOf === "number" && multipleOf > 0 ? Math.ceil(value / multipleOf) * multipleOf : value;
}
