import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type PlanFlags, planInput } from "../plan-input.js";

interface Flags extends PlanFlags {
  report?: string[];
  sign?: string;
  shard?: string;
  bundle?: string;
}

export async function execute(invocation: Invocation<Flags>): Promise<number> {
  const { args, flags, call, print } = invocation;
  const { report: reports, sign, shard, bundle } = flags;
  const plan = planInput(args[0], invocation);
  const { verdict } = await call("runPlan", { plan, files: args, reports, sign, shard, bundle, onResult: print });
  return exitCodeOf(verdict);
}
