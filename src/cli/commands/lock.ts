import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type ContractFlags, contractInput } from "../server-input.js";

export async function execute(invocation: Invocation<ContractFlags>): Promise<number> {
  const { args, call, print } = invocation;
  const reply = await call("lock", { file: args[0] ?? "", ...contractInput(invocation) });
  print(reply);
  return reply.data.verdict === "inconclusive" ? EXIT.inconclusive : EXIT.passed;
}
