import { z } from "zod/v3";
import { UserError } from "../engine/base/user-error.js";
import { loadPlanned } from "../engine/jobs/load.js";
import { follow, waitMsSchema } from "./follow.js";
import { launch } from "./gate.js";
import { resultReply, resultSchema } from "./result.js";
import { defineTool, STARTS_TARGET } from "./tool.js";

export const verify = defineTool({
  name: "verify",
  title: "Verify a fix",
  description:
    "Runs a regression against the target as it is now. not-reproduced means fixed: the control passed, the fault fired " +
    "and the failure did not show. A missing server, a renamed tool or another error is inconclusive, never a fix. It says what changed since the baseline.",
  annotations: STARTS_TARGET,
  input: z
    .object({ file: z.string().min(1).describe("The file that regress wrote, or a bundle"), waitMs: waitMsSchema })
    .strict(),
  output: resultSchema,
  async handle({ file, waitMs }, context) {
    const planned = await loadPlanned({ file }, context.workspace);
    if (planned.kind !== "regression")
      throw new UserError(
        `${file} is a plan, not a regression. Run it with run, and make a regression of a finding with regress.`,
      );
    context.workspace.planned.set(planned.digest, planned.source);
    return resultReply(await follow(await launch(planned, context), waitMs, context), context);
  },
});
