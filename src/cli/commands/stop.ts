import { invoke } from "../../tools/invoke.js";
import { stop } from "../../tools/stop.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({ args, context, print }: Invocation): Promise<number> {
  print(await invoke(stop, { run: args[0] }, context));
  return EXIT.passed;
}
