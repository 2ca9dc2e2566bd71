import { objectOf } from "../../engine/base/json.js";
import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type PlanFlags, planInput } from "../plan-input.js";

interface Flags extends PlanFlags {
  out?: string;
  template?: string;
  budget?: number;
  report?: string[];
}

export async function execute(invocation: Invocation<Flags>): Promise<number> {
  const { flags, call, print, announce } = invocation;
  const { out, template, budget, report: reports } = flags;
  const given = planInput(undefined, invocation);
  const target = { ...objectOf(given.target), ...(template === undefined ? {} : { template }) };
  const limits = budget === undefined ? {} : { limits: { ...objectOf(given.limits), budgetMs: 1000 * budget } };
  const { verdict } = await call(
    "check",
    { plan: { ...given, target, ...limits }, out, reports, onResult: print },
    { announce },
  );
  return exitCodeOf(verdict);
}
