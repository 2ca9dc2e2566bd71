import type { JsonObject } from "../engine/base/json.js";
import { OPERATIONS } from "./list.js";
import type { Context, Tool } from "./tool.js";

type Operations = typeof OPERATIONS;
type Loaded<Name extends keyof Operations> = Awaited<ReturnType<Operations[Name]["load"]>>;

/** The names of the operations that the CLI offers. */
export type CliOperation = {
  [Name in keyof Operations]: Operations[Name]["over"] extends "mcp" ? never : Name;
}[keyof Operations];

/** A tool takes any object, and checks it against its schema. */
export type InputOf<Name extends CliOperation> =
  Loaded<Name> extends (input: infer Input, context: Context) => unknown ? Input : JsonObject;

export type OutputOf<Name extends CliOperation> =
  Loaded<Name> extends ((...given: never) => infer Output) | { handle(...given: never): infer Output }
    ? Awaited<Output>
    : never;

/** Loads an operation and calls it. */
export async function callOperation<Name extends CliOperation>(
  name: Name,
  input: InputOf<Name>,
  context: Context,
): Promise<OutputOf<Name>> {
  const operation = (await OPERATIONS[name].load()) as Tool | ((input: unknown, context: Context) => unknown);
  const output =
    typeof operation === "function"
      ? operation(input, context)
      : (await import("./invoke.js")).invoke(operation, input, context);
  return (await output) as OutputOf<Name>;
}
