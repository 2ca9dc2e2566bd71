import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args: [source = "", file],
  flags,
  call,
  print,
}: Invocation<{ out?: string; force?: boolean }>): Promise<number> {
  print(await call("export", { source, file: file ?? flags.out, force: flags.force }));
  return EXIT.passed;
}
