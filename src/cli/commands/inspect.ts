import { UserError } from "../../engine/base/user-error.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

interface Flags {
  view?: string;
  cursor?: string;
  limit?: number;
  waitMs?: number;
  out?: string;
}

export async function execute({ args: [id], flags, call, print }: Invocation<Flags>): Promise<number> {
  const { view, cursor, limit, waitMs, out } = flags;
  if (out && (view !== "scenarios" || !id))
    throw new UserError(
      "--out writes drafted scenarios. Use it as: shakedown inspect RUN --view scenarios --out plan.json",
    );
  print(
    await (out && id ? call("writeDrafts", { id, file: out }) : call("inspect", { id, view, cursor, limit, waitMs })),
  );
  return EXIT.passed;
}
