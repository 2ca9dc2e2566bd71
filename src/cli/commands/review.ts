import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({ args, flags, call, print }: Invocation<{ out?: string }>): Promise<number> {
  print(await call("review", { ids: args, out: flags.out, writesPage: flags.out !== undefined || !flags.json }));
  return EXIT.passed;
}
