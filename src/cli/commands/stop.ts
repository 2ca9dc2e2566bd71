import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({ args, call, print }: Invocation): Promise<number> {
  print(await call("stop", { run: args[0] }));
  return EXIT.passed;
}
