import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type PlanFlags, planInput } from "../plan-input.js";

export async function execute(invocation: Invocation<PlanFlags>): Promise<number> {
  const { args, call, print } = invocation;
  print(await call("plan", planInput(args[0], invocation)));
  return EXIT.passed;
}
