import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args,
  flags,
  call,
  print,
}: Invocation<{ out?: string; file?: string[] }>): Promise<number> {
  print(await call("bundle", { id: args[0], out: flags.out, files: flags.file }));
  return EXIT.passed;
}
