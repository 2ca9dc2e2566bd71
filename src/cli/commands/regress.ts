import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args,
  flags,
  call,
  print,
}: Invocation<{ out?: string; runner?: string }>): Promise<number> {
  const reply = await call("regress", { finding: args[0], out: flags.out, runner: flags.runner });
  print(reply);
  // A regression that does not reproduce proves nothing about a later fix.
  return reply.data.verdict === "reproduced" ? EXIT.passed : EXIT.inconclusive;
}
