import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

interface Flags {
  name?: string[];
  olderThan?: string;
  only?: "recordings" | "runs";
  dryRun?: boolean;
}

export async function execute({ args, flags, call, print }: Invocation<Flags>): Promise<number> {
  const { name = [], olderThan, only, dryRun } = flags;
  const kind = only && (only === "runs" ? "run" : "recording");
  const reply = await call("forget", { names: [...args, ...name], olderThan, kind, dryRun });
  print(reply);
  return reply.data.live.some(({ id }) => args.includes(id)) ? EXIT.usage : EXIT.passed;
}
