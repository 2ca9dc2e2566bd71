import type { JsonObject } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { validate } from "../../base/validate.js";
import type { Carried } from "../../model/plan.js";
import { digestOf } from "../../plan/digest.js";
import { refuseNewer } from "../../plan/plan.js";
import type { Workspace } from "../../project/workspace.js";
import type { Kind } from "../../run/planned.js";
import { resolvePlan } from "../plan/kind.js";
import { planOf, REGRESSION_FORMAT, REGRESSION_VERSION, type Regression, regressionSchema } from "./format.js";

export function readRegression(document: JsonObject, what: string): Regression {
  refuseNewer(document, REGRESSION_VERSION, what);
  return validate(regressionSchema, document, what);
}

export async function loadRegression(
  document: JsonObject,
  workspace: Workspace,
  file?: string,
  carried?: Carried,
): ReturnType<Kind["load"]> {
  const what = file ? `The regression ${file}` : "The regression";
  const regression = readRegression(document, what);
  const { input, plan, review, ...described } = resolvePlan(planOf(regression), workspace, what, carried);
  const { check, cause, variant, control, fault, width, kept } = regression;
  return {
    ...described,
    kind: "regression",
    digest: digestOf(plan, { check, cause, variant, control, width, kept }),
    record: input,
    review: () =>
      `${review()}\nA regression: it looks for ${named(check)}${fault ? ` under ${fault}` : ""}${width ? ` of ${width} calls` : ""}, and stops when that shows.`,
    async prepare() {
      const { regressionJob } = await import("./job.js");
      return regressionJob(regression, plan, workspace, file);
    },
  };
}

export const regressionKind: Kind = {
  recognises: (document) => document.format === REGRESSION_FORMAT,
  load: loadRegression,
};
