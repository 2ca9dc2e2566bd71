import { UserError } from "../../engine/base/user-error.js";
import { EXIT, exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";

interface Flags {
  view?: string;
  cursor?: string;
  limit?: number;
  breaking?: boolean;
}

export async function execute({ args: [a, b], flags, call, print }: Invocation<Flags>): Promise<number> {
  const { breaking, view, cursor, limit } = flags;
  if (breaking && (view || cursor))
    throw new UserError("--breaking chooses the view, and begins at its start. Leave --view and --cursor out.");
  const reply = await call("compare", { a, b, view: breaking ? "breaking" : view, cursor, limit });
  print(reply);
  return breaking ? exitCodeOf(String(reply.data.verdict)) : EXIT.passed;
}
