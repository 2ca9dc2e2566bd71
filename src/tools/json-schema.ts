import type { z } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";
import type { JsonObject } from "../engine/base/json.js";

/** A JSON Schema in the form that every host takes: no references, no dialect marker. */
export function jsonSchemaOf(schema: z.AnyZodObject): JsonObject & { type: "object" } {
  const { $schema: _, ...converted } = zodToJsonSchema(schema, {
    $refStrategy: "none",
    effectStrategy: "input",
  }) as JsonObject;
  return { ...converted, type: "object" };
}
