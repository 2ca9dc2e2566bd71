import { UserError } from "../../engine/base/user-error.js";
import { loadPlanned } from "../../engine/jobs/load.js";
import { parseShard } from "../../engine/jobs/shard/shard.js";
import { invoke } from "../../tools/invoke.js";
import { plan } from "../../tools/plan.js";
import { run } from "../../tools/run.js";
import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type PlanFlags, planInput } from "../plan-input.js";
import { type OutputFlags, withOutputs } from "./outputs.js";

export async function execute(invocation: Invocation<PlanFlags & OutputFlags & { shard?: string }>): Promise<number> {
  const { args, flags, context, print } = invocation;
  const shard = flags.shard === undefined ? undefined : parseShard(flags.shard);
  if (flags.bundle !== undefined && !shard)
    throw new UserError("--bundle goes with --shard. Add --shard 1/1, or bundle a finding with shakedown bundle.");
  return withOutputs(invocation, async (runs) => {
    const { digest } = (await invoke(plan, planInput(args[0], invocation), context)).data;
    const kind = shard && (await loadPlanned(context.workspace.planned.get(digest) ?? {}, context.workspace)).kind;
    if (kind && kind !== "plan") throw new UserError(`--shard splits a plan, and this is a ${kind}. Leave it out.`);
    const reply = await invoke(run, { digest }, { ...context, runOptions: { shard } });
    runs.push(reply.data.run);
    print(reply);
    return exitCodeOf(reply.data.verdict);
  });
}
