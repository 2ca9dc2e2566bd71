import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({ args, call, print }: Invocation): Promise<number> {
  const reply = await call("judge", { sources: args });
  print(reply);
  return exitCodeOf(reply.data.verdict);
}
