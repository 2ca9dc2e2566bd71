import type { JsonObject } from "../engine/base/json.js";
import { UserError } from "../engine/base/user-error.js";
import { loadPlanned } from "../engine/jobs/load.js";
import { parseShard } from "../engine/jobs/shard/shard.js";
import { AUTO } from "../engine/plan/schema.js";
import { invoke } from "./invoke.js";
import { plan } from "./plan.js";
import { withReview } from "./refusals.js";
import { type Outputs, withOutputs } from "./report/outputs.js";
import type { Result } from "./result-shape.js";
import { run } from "./run.js";
import type { Context, Reply } from "./tool.js";

export interface RunPlanInput extends Outputs {
  /** What the `plan` tool takes. */
  plan: JsonObject;
  /** `I/N`. */
  shard?: string;
  /** Called before the outputs are written, so that the result is not lost if they cannot be. */
  onResult(reply: Reply<Result>): void;
}

/** Plans and runs in one step, and writes the reports and the shard's bundle. */
export function runPlan(input: RunPlanInput, context: Context): Promise<Result> {
  const { workspace } = context;
  const shard = input.shard === undefined ? undefined : parseShard(input.shard);
  if (input.bundle !== undefined && !shard)
    throw new UserError("--bundle goes with --shard. Add --shard 1/1, or bundle a finding with shakedown bundle.");
  return withOutputs(input, context, async (runs) => {
    const { digest, review } = (await invoke(plan, input.plan, context)).data;
    const kind = shard && (await loadPlanned(workspace.planned.get(digest) ?? {}, workspace)).kind;
    if (kind && kind !== "plan") throw new UserError(`--shard splits a plan, and this is a ${kind}. Leave it out.`);
    const reply = await invoke(run, { digest }, { ...context, runOptions: { shard } }).catch((error) => {
      throw input.plan.scenarios === AUTO ? withReview(error, { digest, review }, context) : error;
    });
    runs.push(reply.data.run);
    input.onResult(reply);
    return reply.data;
  });
}
