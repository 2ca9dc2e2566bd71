// An outputSchema as the official clients use it. They compile it, formats included; an inputSchema they only pass on.
import { createRequire } from "node:module";
import type { Ajv, ValidateFunction } from "ajv";
import { type JsonObject, objectOf, rounded } from "./json.js";
import { DRAFT_7, dialectOf, errorsOf, errorText, MOST_CACHED } from "./json-schema.js";
import { resolveRef, subschemas } from "./schema-walk.js";
import { messageOf } from "./user-error.js";

const require = createRequire(import.meta.url);

/** The values of `$schema` that the 2.x client takes. The 1.x client reads every schema as draft-07. */
const TAKEN_DIALECT = /^https?:\/\/json-schema\.org\/(draft\/(2020-12|2019-09)|draft-0[67])\/schema#?$/;
/** A value that fits can fail these once a part of the schema is left out. */
const UPSET_BY_PRUNING = ["oneOf", "not", "if", "contains", "unevaluatedProperties", "unevaluatedItems"];

const compiled = new Map<string, ValidateFunction | string>();

/** The validator, or why there is none. Each schema has its own Ajv, so that one's `$id` cannot upset another. */
function compile(dialect: string, schema: JsonObject): ValidateFunction | string {
  const { $schema: _, $async: __, ...body } = rounded(schema);
  const key = `${dialect} ${JSON.stringify(body)}`;
  let outcome = compiled.get(key);
  if (outcome !== undefined) return outcome;
  const options = { strict: false, validateSchema: false, allErrors: true, logger: false, code: { optimize: false } };
  const engine: Ajv = new (require(dialect).default)(options);
  require("ajv-formats")(engine);
  try {
    outcome = engine.compile(body);
  } catch (error) {
    outcome = messageOf(error);
  }
  if (compiled.size >= MOST_CACHED) compiled.clear();
  compiled.set(key, outcome);
  return outcome;
}

export function hasForeignDialect({ $schema }: JsonObject): boolean {
  return typeof $schema === "string" && !TAKEN_DIALECT.test($schema);
}

/** Why each official client cannot compile a schema; `undefined` where it can. */
export function compileProblems(schema: JsonObject): { older?: string; newer?: string } {
  const [older, newer] = [DRAFT_7, dialectOf(schema) ?? DRAFT_7]
    .map((dialect) => compile(dialect, schema))
    .map((outcome) => (typeof outcome === "string" ? outcome : undefined));
  return { older, newer };
}

function isPattern(text: unknown): boolean {
  try {
    return Boolean(new RegExp(String(text), "u"));
  } catch {
    return false;
  }
}

/** A copy without the patterns and references that do not compile. */
function pruned(whole: JsonObject): JsonObject {
  const root = structuredClone(rounded(whole));
  for (const { schema } of subschemas(root)) {
    const ref = String(schema.$ref);
    if (!/^#(\/|$)/.test(ref) || resolveRef(root, ref) === undefined) delete schema.$ref;
    if (!isPattern(schema.pattern)) delete schema.pattern;
    if (Object.keys(objectOf(schema.patternProperties)).every(isPattern)) continue;
    delete schema.patternProperties;
    delete schema.additionalProperties;
  }
  return root;
}

/** Why structured content does not fit. Of a schema that does not compile, the rest still counts. */
export function outputMismatchOf(schema: JsonObject, value: unknown): { text: string; isFormat: boolean } | undefined {
  const dialect = dialectOf(schema) ?? DRAFT_7;
  const usable = (outcome: ValidateFunction | string): ValidateFunction | undefined =>
    typeof outcome === "string" ? undefined : outcome;
  const whole = usable(compile(dialect, schema)) ?? usable(compile(DRAFT_7, schema));
  const validate = whole ?? usable(compile(dialect, pruned(schema)));
  const errors = validate ? errorsOf(validate, value, /"(pattern|format)/.test(JSON.stringify(validate.schema))) : [];
  if (!errors[0] || (!whole && errors.some(({ keyword }) => UPSET_BY_PRUNING.includes(keyword)))) return undefined;
  return { text: errorText(errors[0]), isFormat: errors[0].keyword.startsWith("format") };
}
