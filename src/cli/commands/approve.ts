import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type PlanFlags, planInput } from "../plan-input.js";

export async function execute(invocation: Invocation<PlanFlags>): Promise<number> {
  const { args, context, call, print } = invocation;
  const [digest, file] = args;
  const plan = planInput(file, invocation);
  const isGiven = Object.keys(plan).length > 0;
  // Someone who gives only a digest, as an agent asked them to, has not seen what it stands for.
  const ask = isGiven ? undefined : context.ask;
  print(await call("approve", { digest, plan: isGiven ? plan : undefined }, { ask }));
  return EXIT.passed;
}
