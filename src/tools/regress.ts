import { z } from "zod/v3";
import type { RunRow } from "../../store/runs.js";
import { resolvePlan } from "../engine/plan/kind.js";
import { Refusal } from "../engine/refusal.js";
import { regressionOf } from "../engine/regression/format.js";
import { writeRegression } from "../engine/regression/write.js";
import { approvalOf, decide, sealOf } from "../engine/run/approval.js";
import type { Finding } from "../engine/run/finding.js";
import { loadPlanned } from "../engine/run/load.js";
import type { Planned, Source } from "../engine/run/planned.js";
import { follow, runRow, unknownId, waitMsSchema } from "./follow.js";
import { launch, NotApproved } from "./gate.js";
import { callText } from "./reply.js";
import { resultReply, resultSchema } from "./result.js";
import { type Context, defineTool, STARTS_TARGET } from "./tool.js";

export const regress = defineTool({
  name: "regress",
  title: "Make a regression",
  description:
    "Writes a finding as a regression file with a test beside it, runs it, and says whether it reproduces. " +
    "Commit both files; after fixing the target, call verify.",
  annotations: STARTS_TARGET,
  input: z
    .object({
      finding: z.string().min(1),
      out: z.string().min(1).optional().describe("A folder in the project. Default test/shakedown"),
      runner: z.enum(["vitest", "node:test"]).optional(),
      waitMs: waitMsSchema,
    })
    .strict(),
  output: resultSchema.extend({ file: z.string(), test: z.string() }),
  async handle({ finding: id, out, runner, waitMs }, context) {
    const { workspace } = context;
    const stored = workspace.existingStore?.findings.get(id);
    if (!stored && workspace.existingStore?.runs.get(id))
      throw new Refusal(`${id} is a run. ${callText(context, "inspect", { id })} lists its findings; name one.`);
    if (!stored) throw unknownId(id, context);
    const finding = stored.body as Finding;
    const run = runRow(stored.run, context);
    if (run.kind !== "plan")
      throw new Refusal(`${id} comes from a ${run.kind} and not from a plan. To run a regression again, use verify.`);

    const { input, plan } = resolvePlan(run.plan, workspace, "The finding's plan");
    // A finding that needs no call keeps a scenario only for the files that the target may need to start.
    const index =
      finding.scenario === undefined && input.scenarios?.[0]?.files
        ? 0
        : plan.scenarios.findIndex(({ name }) => name === finding.scenario);
    const written = input.scenarios?.[index];
    const regression = regressionOf(finding, input, written && { name: plan.scenarios[index]?.name, ...written });
    const title = [run.title, finding.scenario, finding.check, finding.fault && `under ${finding.fault}`]
      .filter(Boolean)
      .join(" ");
    const { planned, file, test } = await writeRegression(workspace, regression, title, out, runner);
    workspace.planned.set(planned.digest, planned.source);
    await inheritApproval(planned, run, context);
    try {
      return resultReply({ ...(await follow(await launch(planned, context), waitMs, context)), file, test }, context);
    } catch (error) {
      if (!(error instanceof NotApproved)) throw error;
      const why = planned.isolated
        ? "its plan has changed since it ran, or was not approved here"
        : "it acts on real data";
      throw new NotApproved(
        `Wrote ${file} and ${test}. It needs an approval of its own, because ${why}. ${error.message} Then: ${callText(context, "verify", { file })}`,
      );
    }
  },
});

/** A regression is part of its plan, so on scratch data it may run where that plan, unchanged, has run. */
async function inheritApproval(regression: Planned, run: RunRow, { workspace }: Context): Promise<void> {
  const ranHere = run.seal === sealOf(workspace, run.digest);
  const refused = [run.digest, regression.digest].some(
    (digest) => approvalOf(workspace, digest)?.decision === "declined",
  );
  if (!regression.isolated || !ranHere || refused || approvalOf(workspace, regression.digest)?.decision === "approved")
    return;
  const { digest } = await loadPlanned(run.plan as Source, workspace);
  if (digest === run.digest) decide(workspace, regression, "approved", run.approvedBy);
}
