import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { arrayOf, type JsonObject, objectOf, stringifyJson } from "../engine/base/json.js";
import { UserError } from "../engine/base/user-error.js";
import { refuseUnwritable, writeWhole } from "../engine/base/write-file.js";
import { AUTO } from "../engine/plan/schema.js";
import { callText } from "./reply.js";
import type { Result } from "./result-shape.js";
import { resultText } from "./result-text.js";
import { type RunPlanInput, runPlan } from "./run-plan.js";
import type { Context } from "./tool.js";

export interface CheckInput extends Pick<RunPlanInput, "reports" | "sign" | "onResult"> {
  /** What the `plan` tool takes, less its scenarios. */
  plan: JsonObject;
  /** The file for the plan that it learns. */
  out?: string;
}

/** Explores, plans and runs in one step. */
export function check({ plan, out, reports, sign, onResult }: CheckInput, context: Context): Promise<Result> {
  const path = out === undefined ? undefined : resolve(context.workspace.root, out);
  if (path && out) refuseOverwriting(path, out);
  return runPlan(
    {
      plan: { ...plan, scenarios: AUTO },
      files: [],
      reports,
      sign,
      onResult(reply) {
        const { data } = reply;
        if (!path || !out || arrayOf(objectOf(data.plan).scenarios).length === 0) return onResult(reply);
        writeWhole(path, out, `${stringifyJson(data.plan, null, 2)}\n`);
        const run = callText(context, "run", { file: out, approve: data.planDigest });
        const told = data.drafted
          ? { ...data, next: `Check the guesses in ${out}, remove the tools that must not be called, then: ${run}` }
          : { ...data, details: [...(data.details ?? []), `Wrote ${out}. CI runs it with no exploring: ${run}`] };
        onResult({ data: told, text: resultText(told) });
      },
    },
    context,
  );
}

function refuseOverwriting(path: string, name: string): void {
  refuseUnwritable(path, "file", name);
  if (existsSync(path))
    throw new UserError(`${name} exists, and was left as it is. Remove it, or choose another file.`);
}
