import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

const KINDS = { recordings: "recording", conversations: "conversation", runs: "run" } as const;

interface Flags {
  name?: string[];
  olderThan?: string;
  only?: keyof typeof KINDS;
  here?: boolean;
  dryRun?: boolean;
}

export async function execute({ args, flags, call, print }: Invocation<Flags>): Promise<number> {
  const { name = [], olderThan, only, here, dryRun } = flags;
  const kind = only && KINDS[only];
  const reply = await call("forget", { names: [...args, ...name], olderThan, kind, here, dryRun });
  print(reply);
  return reply.data.live.some(({ id }) => args.includes(id)) ? EXIT.usage : EXIT.passed;
}
