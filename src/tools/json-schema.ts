import type { z } from "zod/v3";
import { type JsonSchema7Type, zodToJsonSchema } from "zod-to-json-schema";
import { type JsonObject, objectOf } from "../engine/base/json.js";

/** A choice between different types is one schema with a list of types: each keyword binds only its own type. */
function mergeChoices(schema: JsonSchema7Type | undefined): JsonSchema7Type | undefined {
  if (!schema || !("anyOf" in schema) || !schema.anyOf) return schema;
  const { anyOf, ...rest } = schema;
  const type = anyOf.map((choice) => objectOf(choice).type);
  return new Set(type).size === anyOf.length ? Object.assign({}, ...anyOf, rest, { type }) : schema;
}

/** A JSON Schema in the form that every host takes: no references, no `anyOf`, no dialect marker. */
export function jsonSchemaOf(schema: z.AnyZodObject): JsonObject & { type: "object" } {
  const { $schema: _, ...converted } = zodToJsonSchema(schema, {
    $refStrategy: "none",
    effectStrategy: "input",
    postProcess: mergeChoices,
  }) as JsonObject;
  return { ...converted, type: "object" };
}
