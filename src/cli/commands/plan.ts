import { invoke } from "../../tools/invoke.js";
import { plan } from "../../tools/plan.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type PlanFlags, planInput } from "../plan-input.js";

export async function execute(invocation: Invocation<PlanFlags>): Promise<number> {
  invocation.print(await invoke(plan, planInput(invocation.args[0], invocation), invocation.context));
  return EXIT.passed;
}
