import { z } from "zod/v3";
import { choices } from "./choices.js";
import { BigInteger, isContainer, isObject, parseJson } from "./json.js";
import { quote, visible } from "./quote.js";
import { UserError } from "./user-error.js";

const MOST_PROBLEMS = 8;

/** Parses `value`, or refuses with each problem's place and, for a misspelt name, the valid ones. */
export function validate<Schema extends z.ZodTypeAny>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .flatMap(withinChoice)
    .map((issue) => `- ${placeOf(issue.path)}${describe(issue, schema)}`);
  const more = problems.length > MOST_PROBLEMS ? [`- and ${problems.length - MOST_PROBLEMS} more`] : [];
  throw new UserError(
    [`${what} is not valid. Correct it and try again:`, ...problems.slice(0, MOST_PROBLEMS), ...more].join("\n"),
  );
}

/** Some models send an object, a list or a number as JSON text, and null for what they leave out. */
export function asMeant(schema: z.ZodTypeAny, value: unknown): unknown {
  if (schema instanceof z.ZodOptional)
    return value === null || value === undefined ? undefined : asMeant(schema.unwrap(), value);
  if (schema instanceof z.ZodEffects) return asMeant(schema.innerType(), value);
  // Where text is one of the choices, "404" is that text.
  if (schema instanceof z.ZodUnion && typeof value === "string")
    return isContainer(parseJson(value)) ? asMeant(schema, parseJson(value)) : value;
  if (schema instanceof z.ZodUnion && Array.isArray(value)) return asMeant(schema.options[0], value);
  const isText = schema instanceof z.ZodString || schema instanceof z.ZodEnum;
  const parsed = typeof value === "string" && !isText ? (parseJson(value) ?? value) : value;
  // A number of our own, such as a seed, is a `number`.
  if (schema instanceof z.ZodNumber && parsed instanceof BigInteger) return Number(parsed);
  if (schema instanceof z.ZodArray && Array.isArray(parsed)) return parsed.map((item) => asMeant(schema.element, item));
  if (!(schema instanceof z.ZodObject) || !isObject(parsed)) return parsed;
  const fields = Object.entries(parsed).map(([key, item]) => [
    key,
    Object.hasOwn(schema.shape, key) ? asMeant(schema.shape[key], item) : item,
  ]);
  return Object.fromEntries(fields.filter(([, item]) => item !== undefined));
}

/** Where a value is of the type of one choice, what is wrong with it as that. */
function withinChoice(issue: z.ZodIssue): z.ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const isOfType = (inner: z.ZodIssue): boolean =>
    inner.path.length > issue.path.length || !/^invalid_(type|literal)/.test(inner.code);
  const [first] = issue.unionErrors;
  return (
    (issue.unionErrors.find(({ issues }) => issues.every(isOfType)) ?? first)?.issues.flatMap(withinChoice) ?? [issue]
  );
}

function placeOf(path: ReadonlyArray<string | number>): string {
  const place = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`)).join("");
  return place && `${visible(place.replace(/^\./, ""))}: `;
}

function describe(issue: z.ZodIssue, root: z.ZodTypeAny): string {
  switch (issue.code) {
    case "unrecognized_keys":
      return `unknown field ${issue.keys.map((key) => quote(key, 60))}. ${choices(issue.keys[0] ?? "", fieldsAt(root, issue.path))}`;
    case "invalid_enum_value":
      return `unknown value ${quote(String(issue.received), 60)}. ${choices(String(issue.received), issue.options.map(String))}`;
    case "invalid_type":
      return issue.received === "undefined"
        ? `is required (${issue.expected})`
        : `must be ${issue.expected}, not ${issue.received}`;
    default:
      return issue.message;
  }
}

function fieldsAt(schema: z.ZodTypeAny, path: ReadonlyArray<string | number>): string[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return fieldsAt(schema._def.innerType, path);
  if (schema instanceof z.ZodEffects) return fieldsAt(schema.innerType(), path);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option: z.ZodTypeAny) => fieldsAt(option, path));
  if (schema instanceof z.ZodArray) return fieldsAt(schema.element, path.slice(1));
  if (!(schema instanceof z.ZodObject)) return [];
  const [step, ...rest] = path;
  return step === undefined ? Object.keys(schema.shape) : fieldsAt(schema.shape[step], rest);
}
