import { compare } from "../../tools/compare.js";
import { invoke } from "../../tools/invoke.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args: [a, b],
  flags,
  context,
  print,
}: Invocation<{ view?: string; cursor?: string; limit?: number }>): Promise<number> {
  print(await invoke(compare, { a, b, view: flags.view, cursor: flags.cursor, limit: flags.limit }, context));
  return EXIT.passed;
}
