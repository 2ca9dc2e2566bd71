import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args,
  flags,
  call,
  print,
}: Invocation<{ budget?: number; repeats?: number }>): Promise<number> {
  const reply = await call("investigate", { minimize: { id: args[0], budget: flags.budget, repeats: flags.repeats } });
  print(reply);
  return exitCodeOf(reply.data.verdict);
}
