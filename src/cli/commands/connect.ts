import type { InputOf } from "../../tools/call.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args: [host = ""],
  flags,
  call,
  print,
}: Invocation<InputOf<"connect">>): Promise<number> {
  const { prompts, write, undo } = flags;
  print(await call("connect", { host, prompts, write, undo }));
  return EXIT.passed;
}
