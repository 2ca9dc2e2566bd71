import type { z } from "zod/v3";
import { type PostProcessCallback, zodToJsonSchema } from "zod-to-json-schema";
import { arrayOf, type JsonObject, objectOf } from "../engine/base/json.js";

/** They are checked all the same. Listed, they would take room in every agent's context and tell it nothing. */
const SIZE_LIMITS = ["minLength", "minItems", "maxItems"];

type ObjectSchema = JsonObject & { type: "object" };

/** A JSON Schema with no references and no dialect marker. */
export function jsonSchemaOf(schema: z.AnyZodObject, postProcess?: PostProcessCallback): ObjectSchema {
  const { $schema: _, ...converted } = zodToJsonSchema(schema, {
    $refStrategy: "none",
    effectStrategy: "input",
    postProcess,
  }) as JsonObject;
  return { ...converted, type: "object" };
}

/**
 * The same in the form that every host takes. Some refuse `anyOf` and others a list of types, so a choice is shown as
 * its first type. Its description names the others, and the tool takes them all.
 */
export function portableSchemaOf(schema: z.AnyZodObject): ObjectSchema {
  return jsonSchemaOf(schema, (part) => {
    if (!part) return part;
    const { anyOf, ...rest } = part as JsonObject;
    const shown = Object.entries({ ...objectOf(arrayOf(anyOf)[0]), ...rest });
    return Object.fromEntries(shown.filter(([keyword]) => !SIZE_LIMITS.includes(keyword)));
  });
}
