import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type ServerFlags, serverInput } from "../server-input.js";

interface Flags extends ServerFlags {
  replace?: string[];
  allowLiveWrites?: boolean;
  faithful?: boolean;
  name?: string;
}

export async function execute(invocation: Invocation<Flags>): Promise<number> {
  const { args, flags, host, call } = invocation;
  const { replace, allowLiveWrites, faithful, name } = flags;
  const [source, typed] = [args[0] ?? "", serverInput(invocation)];
  const endedBy = await call("fork", { source, typed, replace, allowLiveWrites, faithful, name, stdio: host });
  return endedBy === "client" ? EXIT.passed : EXIT.inconclusive;
}
