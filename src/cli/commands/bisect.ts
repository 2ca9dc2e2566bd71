import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args,
  flags,
  call,
  print,
}: Invocation<{ good: string; bad?: string; build?: string; copy?: string[]; repeats?: number }>): Promise<number> {
  const { good, bad, build, copy, repeats } = flags;
  const reply = await call("investigate", { bisect: { id: args[0], good, bad, build, copy, repeats } });
  print(reply);
  return exitCodeOf(reply.data.verdict);
}
