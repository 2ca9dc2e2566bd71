import { z } from "zod/v3";
import type { RunRow } from "../../store/runs.js";
import { isAdvice, UserError } from "../engine/base/user-error.js";
import { findCase } from "../engine/jobs/case.js";
import { loadPlanned } from "../engine/jobs/load.js";
import { RUNNERS } from "../engine/jobs/regression/test-file.js";
import { writeRegression } from "../engine/jobs/regression/write.js";
import { originalOf } from "../engine/plan/storable.js";
import { approvalOf, decide } from "../engine/run/approval.js";
import type { Planned } from "../engine/run/planned.js";
import { isSealedHere } from "../engine/run/seal.js";
import { follow, unknownId, waitMsSchema } from "./follow.js";
import { launch } from "./gate.js";
import { NotApproved } from "./refusals.js";
import { callText } from "./reply.js";
import { resultReply, resultSchema } from "./result.js";
import { type Context, defineTool, STARTS_TARGET } from "./tool.js";

/** A run of these kinds is about one failure, so its id names that as well as the finding's does. */
const OF_ONE_FAILURE = ["command", "minimize", "bisect"];

export const canRegress = ({ kind }: RunRow): boolean => kind === "plan" || OF_ONE_FAILURE.includes(kind);

export const regress = defineTool({
  name: "regress",
  title: "Make a regression",
  description:
    "Writes a finding as a regression file with a test beside it, runs it, and says whether it reproduces. " +
    "Commit both files; after fixing the target, call verify.",
  annotations: STARTS_TARGET,
  input: z
    .object({
      finding: z.string().min(1).describe("Of a plan, a command or minimize"),
      out: z.string().min(1).optional().describe("A folder in the project. Default test/shakedown"),
      runner: z.enum(RUNNERS).optional(),
      waitMs: waitMsSchema,
    })
    .strict(),
  output: resultSchema.extend({ file: z.string(), test: z.string() }),
  async handle({ finding: id, out, runner, waitMs }, context) {
    const { workspace } = context;
    const stored = workspace.existingStore?.findings.get(id);
    const named = workspace.existingStore?.runs.get(stored?.run ?? id);
    if (!named && id.startsWith("rec_"))
      throw new UserError(
        `${id} is a call. Run it first, from ${callText(context, "plan", { from: id })}, and name the finding.`,
      );
    if (!named) throw unknownId(id, context);
    if (!stored && !OF_ONE_FAILURE.includes(named.kind))
      throw new UserError(`${id} is a run. ${callText(context, "inspect", { id })} lists its findings; name one.`);
    if (!canRegress(named))
      throw new UserError(
        `${id} comes from a ${named.kind} and not from a plan. To run a regression again, use verify.`,
      );

    const { case: regression, title, origin } = findCase(id, workspace);
    const run = origin?.run ?? named;
    const { planned, file, test, advice } = await writeRegression(workspace, { ...regression }, title, out, runner);
    workspace.planned.set(planned.digest, planned.source);
    await inheritApproval(planned, run, context);
    try {
      const result = await follow(await launch(planned, context), waitMs, context);
      return resultReply({ ...result, file, test, details: [...(result.details ?? []), ...advice] }, context);
    } catch (error) {
      if (!(error instanceof NotApproved)) throw error;
      const why = planned.isolated
        ? "its plan has changed since it ran, or was not approved here"
        : "it acts on real data";
      throw new NotApproved(
        [
          `Wrote ${file} and ${test}. It needs an approval of its own, because ${why}. ${error.message} Then: ${callText(context, "verify", { file })}`,
          ...advice,
        ].join("\n"),
      );
    }
  },
});

/** A regression is part of its plan, so on scratch data it may run where that plan, unchanged, has run. */
async function inheritApproval(regression: Planned, run: RunRow, { workspace }: Context): Promise<void> {
  const ranHere = isSealedHere(workspace, run);
  const refused = [run.digest, regression.digest].some(
    (digest) => approvalOf(workspace, digest)?.decision === "declined",
  );
  const { decision, by } = approvalOf(workspace, regression.digest) ?? {};
  const isApproved = decision === "approved" && (by !== "client" || run.approvedBy === "client");
  if (!regression.isolated || !ranHere || refused || isApproved) return;
  // What a search began from may be gone by now.
  const plan = await loadPlanned(originalOf(run.plan, run.digest, workspace), workspace).catch((error) => {
    if (!isAdvice(error)) throw error;
  });
  if (plan?.digest === run.digest) decide(workspace, regression, "approved", run.approvedBy);
}
