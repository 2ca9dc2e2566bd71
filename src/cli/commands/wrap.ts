import type { InputOf } from "../../tools/call.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({ args, flags, call, print }: Invocation<InputOf<"wrap">>): Promise<number> {
  const { config, server = args[0], lock, write, undo } = flags;
  print(await call("wrap", { config, server, lock, write, undo }));
  return EXIT.passed;
}
