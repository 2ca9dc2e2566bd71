import { createRequire } from "node:module";
import { runInNewContext } from "node:vm";
import type { Ajv, ErrorObject, ValidateFunction } from "ajv";
import { holdsBigInteger, type JsonObject, rounded } from "./json.js";
import { messageOf } from "./user-error.js";

/** Ajv loads only when a schema is looked at. */
const require = createRequire(import.meta.url);

export const DRAFT_7 = "ajv/dist/ajv.js";
const DIALECTS: ReadonlyArray<readonly [RegExp, string]> = [
  [/^$|2020-12/, "ajv/dist/2020.js"],
  [/2019-09/, "ajv/dist/2019.js"],
  [/draft-0[67]/, DRAFT_7],
];

/** A target's `pattern`, or a format's, can take for ever on the wrong text. */
const MATCH_MS = 1000;
export const MOST_CACHED = 200;
/** Ajv sees large integers rounded. A value that fits can then fail these. */
const UPSET_BY_ROUNDING = ["uniqueItems", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "not"];

const engines = new Map<string, Ajv>();
const compiled = new Map<string, ValidateFunction | undefined>();

/** The module of Ajv's for a schema's dialect. */
export function dialectOf(schema: JsonObject): string | undefined {
  return DIALECTS.find(([marker]) => marker.test(String(schema.$schema ?? "")))?.[1];
}

/** `undefined` for a dialect that we do not know, about which nothing can be said. */
function engineFor(schema: JsonObject): Ajv | undefined {
  const module = dialectOf(schema);
  if (module && !engines.has(module)) {
    const options = {
      strict: false,
      validateFormats: false,
      validateSchema: false,
      addUsedSchema: false,
      logger: false,
      code: { optimize: false },
    };
    engines.set(module, new (require(module).default)(options));
  }
  return module ? engines.get(module) : undefined;
}

export const errorText = (error: ErrorObject | undefined): string =>
  `${error?.instancePath || "the root"} ${error?.message}${error?.params.additionalProperty ? `: ${error.params.additionalProperty}` : ""}`;

/** Why a schema is not valid in its own dialect, which is 2020-12 unless it says otherwise. */
export function schemaProblem(schema: JsonObject): string | undefined {
  const engine = engineFor(schema);
  const { $schema: _, ...body } = rounded(schema);
  try {
    return !engine || engine.validateSchema(body) ? undefined : errorText(engine.errors?.[0]);
  } catch (error) {
    return messageOf(error);
  }
}

/** Why a value does not fit a schema. A schema that cannot be used rules nothing out. */
export function mismatch(schema: JsonObject, value: unknown): string | undefined {
  const key = JSON.stringify(schema);
  const { $schema: _, $async: __, ...body } = rounded(schema);
  try {
    if (!compiled.has(key)) {
      if (compiled.size >= MOST_CACHED) compiled.clear();
      compiled.set(key, undefined).set(key, schemaProblem(schema) ? undefined : engineFor(schema)?.compile(body));
    }
    const validate = compiled.get(key);
    const [first] = validate ? errorsOf(validate, value, key.includes('"pattern')) : [];
    return first && errorText(first);
  } catch {
    return undefined;
  }
}

/** What is surely wrong with a value. `mayBeSlow`: the schema matches text, so the check is given up after a while. */
export function errorsOf(validate: ValidateFunction, value: unknown, mayBeSlow: boolean): ErrorObject[] {
  const check = (): unknown => validate(rounded(value));
  try {
    if (mayBeSlow ? runInNewContext("check()", { check }, { timeout: MATCH_MS }) : check()) return [];
  } catch {
    return [];
  }
  const errors = validate.errors ?? [];
  return holdsBigInteger(value) && errors.some(({ keyword }) => UPSET_BY_ROUNDING.includes(keyword)) ? [] : errors;
}
