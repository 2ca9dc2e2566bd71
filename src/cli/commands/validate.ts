import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args: [file = ""],
  flags,
  call,
  print,
}: Invocation<{ key?: string[] }>): Promise<number> {
  const reply = await call("validate", { file, keys: flags.key ?? [] });
  print(reply);
  return reply.data.valid ? EXIT.passed : EXIT.found;
}
