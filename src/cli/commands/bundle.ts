import { bundle } from "../../tools/bundle.js";
import { invoke } from "../../tools/invoke.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args,
  flags,
  context,
  print,
}: Invocation<{ out?: string; file?: string[] }>): Promise<number> {
  print(await invoke(bundle, { id: args[0], out: flags.out, files: flags.file }, context));
  return EXIT.passed;
}
