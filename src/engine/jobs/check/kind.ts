// A plan with `"scenarios": "auto"`. What it learns is an ordinary plan, so its run is one too.

import { objectOf } from "../../base/json.js";
import { duration } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { MOST_CALLS } from "../../explore/budget.js";
import { scratchPathsOf } from "../../explore/scratch-paths.js";
import { failsRun } from "../../model/finding.js";
import type { Plan } from "../../model/plan.js";
import { isContained } from "../../plan/containment.js";
import { digestOf } from "../../plan/digest.js";
import { variablesOf } from "../../plan/launch.js";
import { AUTO, DEFAULT_BUDGET_MS } from "../../plan/schema.js";
import { hasOwnDatabase } from "../../plan/upstream/databases.js";
import type { Workspace } from "../../project/workspace.js";
import type { Job, Kind } from "../../run/planned.js";
import { whyUncontained } from "../../run/review-containment.js";
import { type Resolved, resolvePlan } from "../plan/kind.js";

export const checkKind: Kind = {
  // A host that holds an agent to the listed type of `scenarios` lets no text through there.
  recognises: ({ scenarios, limits }) => (scenarios ?? (objectOf(limits).budgetMs === undefined ? [] : AUTO)) === AUTO,
  async load({ scenarios: _, limits: givenLimits, ...document }, workspace, file) {
    const what = file ? `The plan ${file}` : "The plan";
    const { budgetMs = DEFAULT_BUDGET_MS, ...limits } = objectOf(givenLimits);
    if (typeof budgetMs !== "number" || !(budgetMs >= 1000 && budgetMs <= 86_400_000))
      throw new UserError(`${what}: limits.budgetMs must be from 1000 to 86400000.`);
    if (document.confine === false || objectOf(document.upstream).forward !== undefined)
      throw new UserError(
        `${what}: "auto" calls every tool with guessed arguments, so it is always confined and never forwards. Remove that field.`,
      );
    const own = { ...document, confine: true, ...(Object.keys(limits).length > 0 ? { limits } : {}) };
    const given = resolvePlan(own, workspace, what);
    const { input, plan, origin: __, review, ...described } = given;
    if (hasOwnDatabase(plan))
      throw new UserError(
        `${what}: "auto" cannot go with {{trial}} or prepare, since a guessed call could reach the rest of that database. Write its scenarios.`,
      );
    const survey = isContained(plan) ? undefined : surveyOf(given, workspace, what);
    return {
      ...described,
      kind: "plan",
      isolated: described.isolated && !survey,
      digest: digestOf(plan, { scenarios: AUTO, budgetMs }),
      record: { ...input, scenarios: AUTO, limits: givenLimits },
      review: () =>
        survey
          ? `${survey.review()}\nThis approval covers only that survey. It drafts a plan, which needs an approval of its own.`
          : review(exploringLines(budgetMs, plan)),
      async prepare({ shard }) {
        if (shard)
          throw new UserError(
            "--shard splits a plan with scenarios. Write one with shakedown check --out, and shard that.",
          );
        return survey ? surveyJob(survey, workspace) : (await import("./job.js")).checkJob(given, budgetMs, workspace);
      },
    };
  },
};

function exploringLines(budgetMs: number, { containment }: Plan): string[] {
  return [
    `Explores: calls every tool with guessed arguments, at most ${MOST_CALLS} times, and then tests each that works.`,
    "  Paths of data in the entry are pointed at {{dir}}. A variable or a folder that the server asks for is made up.",
    ...(containment === "namespace"
      ? ["  If no write works so, the paths are tried as written, on the copy of the disk."]
      : []),
    `  All of it stops after ${duration(budgetMs)}.`,
  ];
}

function surveyOf({ input, plan }: Resolved, workspace: Workspace, what: string): Resolved {
  const { root, environment } = workspace;
  const { args, env } = scratchPathsOf(plan.target, { root, variables: variablesOf(plan.target, root, environment) });
  const target = { ...input.target, ...(args && { args }), ...(env && { env: { ...input.target.env, ...env } }) };
  return resolvePlan({ ...input, target }, workspace, what);
}

async function surveyJob({ input, plan }: Resolved, workspace: Workspace): Promise<Job> {
  const [{ planJob }, { draftScenarios }, { draftsThatFit }, { storable }] = await Promise.all([
    import("../../run/plan-job.js"),
    import("../../plan/draft/draft.js"),
    import("../../plan/draft/fit.js"),
    import("../../plan/storable.js"),
  ]);
  return planJob(plan, workspace, {
    conclude(tally, writer, serverInfo) {
      if (!serverInfo) return "inconclusive";
      const { tools } = serverInfo;
      const scenarios = draftsThatFit(draftScenarios(tools), tools, input).map(({ scenario }) => scenario);
      writer.attach("learnt", storable({ version: 1, ...input, confine: undefined, scenarios }, workspace));
      writer.summarize({
        toolCount: { tested: 0, of: serverInfo.tools.length },
        reason: `Only a survey was run, since ${whyUncontained(plan)}. The drafted plan calls its tools, and needs an approval of its own.`,
        drafted: true,
      });
      return tally.findings.some(failsRun) ? "fail" : "inconclusive";
    },
  });
}
