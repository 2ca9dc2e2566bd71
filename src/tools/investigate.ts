import type { JsonObject } from "../engine/base/json.js";
import { invoke } from "./invoke.js";
import { plan } from "./plan.js";
import { withReview } from "./refusals.js";
import type { Result } from "./result-shape.js";
import { run } from "./run.js";
import type { Context, Reply } from "./tool.js";

/** Plans and runs in one step what has no plan file: a repeated command, a minimization or a bisection. */
export async function investigate(input: JsonObject, context: Context): Promise<Reply<Result>> {
  const { digest, review } = (await invoke(plan, input, context)).data;
  return invoke(run, { digest }, context).catch((error) => {
    throw withReview(error, { digest, review }, context);
  });
}
