import { approve } from "../../tools/approve.js";
import { invoke } from "../../tools/invoke.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type PlanFlags, planInput } from "../plan-input.js";

export async function execute(invocation: Invocation<PlanFlags>): Promise<number> {
  const [digest, file] = invocation.args;
  invocation.print(await invoke(approve, { digest, plan: planInput(file, invocation) }, invocation.context));
  return EXIT.passed;
}
