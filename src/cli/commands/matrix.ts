import type { InputOf } from "../../tools/call.js";
import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";

type Flags = Pick<InputOf<"matrix">, "gateway" | "match" | "timeoutMs" | "concurrency"> & { fault?: string[] };

export async function execute({
  args: [source = ""],
  flags,
  trailing = [],
  call,
  print,
}: Invocation<Flags>): Promise<number> {
  const { gateway, fault: faults, match, timeoutMs, concurrency } = flags;
  const reply = await call("matrix", { source, words: trailing, gateway, faults, match, timeoutMs, concurrency });
  print(reply);
  return exitCodeOf(reply.data.verdict);
}
