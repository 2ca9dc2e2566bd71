import { invoke } from "../../tools/invoke.js";
import { regress } from "../../tools/regress.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args,
  flags,
  context,
  print,
}: Invocation<{ out?: string; runner?: string }>): Promise<number> {
  const reply = await invoke(regress, { finding: args[0], out: flags.out, runner: flags.runner }, context);
  print(reply);
  // A regression that does not reproduce proves nothing about a later fix.
  return reply.data.verdict === "reproduced" ? EXIT.passed : EXIT.inconclusive;
}
