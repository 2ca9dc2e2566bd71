import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type ContractFlags, contractInput } from "../server-input.js";

export async function execute(invocation: Invocation<ContractFlags & { breaking?: boolean }>): Promise<number> {
  const { args, flags, call, print } = invocation;
  const reply = await call("diff", { file: args[0] ?? "", breaking: flags.breaking, ...contractInput(invocation) });
  print(reply);
  return exitCodeOf(reply.data.verdict);
}
