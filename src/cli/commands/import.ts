import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args: [path = ""],
  flags,
  call,
  print,
}: Invocation<{ name?: string }>): Promise<number> {
  print(await call("import", { path, name: flags.name }));
  return EXIT.passed;
}
