import { invoke } from "../../tools/invoke.js";
import { plan } from "../../tools/plan.js";
import { run } from "../../tools/run.js";
import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type PlanFlags, planInput } from "../plan-input.js";

export async function execute(invocation: Invocation<PlanFlags>): Promise<number> {
  const { args, context, print } = invocation;
  const { digest } = (await invoke(plan, planInput(args[0], invocation), context)).data;
  const reply = await invoke(run, { digest }, context);
  print(reply);
  return exitCodeOf(reply.data.verdict);
}
