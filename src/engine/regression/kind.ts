import { resolvePlan } from "../plan/kind.js";
import { digestOf, refuseNewer } from "../plan/plan.js";
import type { Kind } from "../run/planned.js";
import { named } from "../text/quote.js";
import { validate } from "../text/validate.js";
import { planOf, REGRESSION_FORMAT, REGRESSION_VERSION, regressionSchema } from "./format.js";

export const regressionKind: Kind = {
  recognises: (document) => document.format === REGRESSION_FORMAT,
  async load(document, workspace, file) {
    const what = file ? `The regression ${file}` : "The regression";
    refuseNewer(document, REGRESSION_VERSION, what);
    const regression = validate(regressionSchema, document, what);
    const { input, plan, review, ...described } = resolvePlan(planOf(regression), workspace, what);
    const { check, cause, variant, control, fault } = regression;
    return {
      ...described,
      kind: "regression",
      digest: digestOf(plan, { check, cause, variant, control }),
      record: input,
      review: () =>
        `${review()}\nA regression: it looks for ${named(check)}${fault ? ` under ${fault}` : ""}, and stops when that shows.`,
      async prepare() {
        const { regressionJob } = await import("./job.js");
        return regressionJob(regression, plan, workspace, file);
      },
    };
  },
};
