import type { JsonObject } from "../engine/base/json.js";
import { invoke } from "./invoke.js";
import { plan } from "./plan.js";
import { NotApproved } from "./refusals.js";
import type { Result } from "./result-shape.js";
import { run } from "./run.js";
import type { Context, Reply } from "./tool.js";

/** Plans and runs in one step what has no plan file: a repeated command, a minimization or a bisection. */
export async function investigate(input: JsonObject, context: Context): Promise<Reply<Result>> {
  const { digest, review } = (await invoke(plan, input, context)).data;
  return invoke(run, { digest }, context).catch((error) => {
    if (!(error instanceof NotApproved) || (context.ask && !context.granted)) throw error;
    // There is no plan file to review, so the review comes with the refusal.
    throw new NotApproved(`${review}\n\nThis is not approved. Nothing was run. Add --approve ${digest}, or --yes.`);
  });
}
