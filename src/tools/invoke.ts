import { z } from "zod/v3";
import { Refusal } from "../engine/refusal.js";
import { MAX_DEPTH } from "../engine/text/document.js";
import { isObject, nestsDeeper, parseJson } from "../engine/text/json.js";
import { validate } from "../engine/text/validate.js";
import type { Context, Reply, Tool } from "./tool.js";

/** Checks a tool's input and runs its handler. The server and the CLI both come through here. */
export async function invoke<Input extends z.AnyZodObject, Data>(
  tool: Tool<Input, Data>,
  input: unknown,
  context: Context,
): Promise<Reply<Data>> {
  return tool.handle(checkInput(tool, input), context);
}

export function checkInput<Input extends z.AnyZodObject>(
  tool: Pick<Tool<Input>, "name" | "input">,
  input: unknown,
): z.output<Input> {
  const given = asMeant(tool.input, input ?? {});
  if (nestsDeeper(given, MAX_DEPTH))
    throw new Refusal(`The input nests more than ${MAX_DEPTH} levels deep, which is the limit.`);
  return validate(tool.input, given, `The input of ${tool.name}`);
}

/** Some models send an object, a list or a number as JSON text, and null for what they leave out. */
function asMeant(schema: z.ZodTypeAny, value: unknown): unknown {
  if (schema instanceof z.ZodOptional)
    return value === null || value === undefined ? undefined : asMeant(schema.unwrap(), value);
  if (schema instanceof z.ZodEffects) return asMeant(schema.innerType(), value);
  const isText = schema instanceof z.ZodString || schema instanceof z.ZodEnum;
  const parsed = typeof value === "string" && !isText ? (parseJson(value) ?? value) : value;
  if (schema instanceof z.ZodArray && Array.isArray(parsed)) return parsed.map((item) => asMeant(schema.element, item));
  if (!(schema instanceof z.ZodObject) || !isObject(parsed)) return parsed;
  const fields = Object.entries(parsed).map(([key, item]) => [
    key,
    Object.hasOwn(schema.shape, key) ? asMeant(schema.shape[key], item) : item,
  ]);
  return Object.fromEntries(fields.filter(([, item]) => item !== undefined));
}
