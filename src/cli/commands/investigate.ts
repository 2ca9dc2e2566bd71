// What repeat, minimize and bisect share: each is a plan, and runs like one.
import type { JsonObject } from "../../engine/base/json.js";
import { NotApproved } from "../../tools/gate.js";
import { invoke } from "../../tools/invoke.js";
import { plan } from "../../tools/plan.js";
import { run } from "../../tools/run.js";
import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function investigate(input: JsonObject, { context, print }: Invocation): Promise<number> {
  const { digest, review } = (await invoke(plan, input, context)).data;
  const reply = await invoke(run, { digest }, context).catch((error) => {
    if (!(error instanceof NotApproved) || (context.ask && !context.granted)) throw error;
    // There is no plan file to review, so the review comes with the refusal.
    throw new NotApproved(`${review}\n\nThis is not approved. Nothing was run. Add --approve ${digest}, or --yes.`);
  });
  print(reply);
  return exitCodeOf(reply.data.verdict);
}
