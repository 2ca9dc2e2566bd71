import { createRequire } from "node:module";
import { runInNewContext } from "node:vm";
import type { Ajv, ErrorObject, ValidateFunction } from "ajv";
import { isObject, type JsonObject, objectOf } from "./json.js";
import { messageOf } from "./user-error.js";

/** Ajv loads only when a schema is looked at. */
const require = createRequire(import.meta.url);

const DIALECTS: ReadonlyArray<readonly [RegExp, string]> = [
  [/^$|2020-12/, "ajv/dist/2020.js"],
  [/2019-09/, "ajv/dist/2019.js"],
  [/draft-0[67]/, "ajv/dist/ajv.js"],
];

/** A target's `pattern` can take for ever on the wrong text. */
const MATCH_MS = 1000;
const MOST_CACHED = 200;

const engines = new Map<string, Ajv>();
const compiled = new Map<string, ValidateFunction | undefined>();

/** `undefined` for a dialect that we do not know, about which nothing can be said. */
function engineFor(schema: JsonObject): Ajv | undefined {
  const module = DIALECTS.find(([marker]) => marker.test(String(schema.$schema ?? "")))?.[1];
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

const describe = (error: ErrorObject | undefined): string =>
  `${error?.instancePath || "the root"} ${error?.message}${error?.params.additionalProperty ? `: ${error.params.additionalProperty}` : ""}`;

/** Why a schema is not valid in its own dialect, which is 2020-12 unless it says otherwise. */
export function schemaProblem(schema: JsonObject): string | undefined {
  const engine = engineFor(schema);
  const { $schema: _, ...body } = schema;
  try {
    return !engine || engine.validateSchema(body) ? undefined : describe(engine.errors?.[0]);
  } catch (error) {
    return messageOf(error);
  }
}

/** Why a value does not fit a schema. A schema that cannot be used rules nothing out. */
export function mismatch(schema: JsonObject, value: unknown): string | undefined {
  const key = JSON.stringify(schema);
  const { $schema: _, $async: __, ...body } = schema;
  try {
    if (!compiled.has(key)) {
      if (compiled.size >= MOST_CACHED) compiled.clear();
      compiled.set(key, undefined).set(key, schemaProblem(schema) ? undefined : engineFor(schema)?.compile(body));
    }
    const validate = compiled.get(key);
    const check = (): unknown => validate?.(value) ?? true;
    const fits = key.includes('"pattern') ? runInNewContext("check()", { check }, { timeout: MATCH_MS }) : check();
    return fits ? undefined : describe(validate?.errors?.[0]);
  } catch {
    return undefined;
  }
}

/** A schema and every schema inside it, each with its path. */
export function* subschemas(schema: unknown, path: string = ""): Generator<{ schema: JsonObject; path: string }> {
  if (!isObject(schema)) return;
  yield { schema, path };
  for (const key of ["properties", "$defs", "definitions", "patternProperties"]) {
    for (const [name, inner] of Object.entries(objectOf(schema[key])))
      yield* subschemas(inner, `${path}/${key}/${name}`);
  }
  for (const key of ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"]) {
    for (const inner of [schema[key]].flat()) yield* subschemas(inner, `${path}/${key}`);
  }
}

/** What a reference within the same schema points to. */
export function resolveRef(root: JsonObject, ref: string): unknown {
  const steps = ref
    .split("/")
    .slice(1)
    .map((step) =>
      step
        .replace(/%([0-9A-F]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
        .replaceAll("~1", "/")
        .replaceAll("~0", "~"),
    );
  return steps.reduce<unknown>(
    (value, step) => (Array.isArray(value) ? value[Number(step)] : objectOf(value)[step]),
    root,
  );
}
