import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({ args, flags, call, print }: Invocation<{ reason: string }>): Promise<number> {
  print(await call("accept", { finding: args[0] ?? "", reason: flags.reason }));
  return EXIT.passed;
}
