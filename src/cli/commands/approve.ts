import { approve } from "../../tools/approve.js";
import { invoke } from "../../tools/invoke.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type PlanFlags, planInput } from "../plan-input.js";

export async function execute(invocation: Invocation<PlanFlags>): Promise<number> {
  const [digest, file] = invocation.args;
  const plan = planInput(file, invocation);
  const isGiven = Object.keys(plan).length > 0;
  // Someone who gives only a digest, as an agent asked them to, has not seen what it stands for.
  const context = { ...invocation.context, ask: isGiven ? undefined : invocation.context.ask };
  invocation.print(await invoke(approve, { digest, plan: isGiven ? plan : undefined }, context));
  return EXIT.passed;
}
