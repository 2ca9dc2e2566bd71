import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args: [path = ""],
  flags,
  call,
  print,
}: Invocation<{ name?: string; tag?: string[] }>): Promise<number> {
  print(await call("import", { path, name: flags.name, tags: flags.tag }));
  return EXIT.passed;
}
