import type { Invocation } from "../invocation.js";
import { investigate } from "./investigate.js";

export function execute(invocation: Invocation<{ budget?: number; repeats?: number }>): Promise<number> {
  const { budget, repeats } = invocation.flags;
  return investigate({ minimize: { id: invocation.args[0], budget, repeats } }, invocation);
}
