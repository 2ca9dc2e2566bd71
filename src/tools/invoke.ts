import type { z } from "zod/v3";
import { MAX_DEPTH } from "../engine/base/document.js";
import { nestsDeeper } from "../engine/base/json.js";
import { UserError } from "../engine/base/user-error.js";
import { asMeant, validate } from "../engine/base/validate.js";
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
    throw new UserError(`The input nests more than ${MAX_DEPTH} levels deep, which is the limit.`);
  return validate(tool.input, given, `The input of ${tool.name}`);
}
