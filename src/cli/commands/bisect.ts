import type { Invocation } from "../invocation.js";
import { investigate } from "./investigate.js";

export function execute(
  invocation: Invocation<{ good: string; bad?: string; build?: string; copy?: string[]; repeats?: number }>,
): Promise<number> {
  const { good, bad, build, copy, repeats } = invocation.flags;
  return investigate({ bisect: { id: invocation.args[0], good, bad, build, copy, repeats } }, invocation);
}
