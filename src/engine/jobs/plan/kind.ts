import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Carried, Plan, Target } from "../../model/plan.js";
import { digestChangeOf, digestOf } from "../../plan/digest.js";
import { variablesOf } from "../../plan/launch.js";
import { fillText, placeholdersIn } from "../../plan/placeholders.js";
import { completePlan, isIsolated, readPlan } from "../../plan/plan.js";
import type { PlanInput } from "../../plan/schema.js";
import { secretsOf } from "../../plan/secrets.js";
import { environmentFor } from "../../plan/storable.js";
import { titleOf } from "../../plan/title.js";
import { Variables } from "../../plan/variables.js";
import { safeEnvironment } from "../../process/environment.js";
import { expandHome } from "../../project/config/user-folders.js";
import { isFile, isInside } from "../../project/files.js";
import type { Workspace } from "../../project/workspace.js";
import type { Kind, Planned } from "../../run/planned.js";
import { reviewOf } from "../../run/review.js";
import { Redactor } from "../../secrets/redactor.js";

export interface Resolved extends Pick<Planned, "digestChange" | "title" | "isolated" | "inputs"> {
  review(exploring?: readonly string[]): string;
  input: PlanInput;
  plan: Plan;
  /** Lines that say which config entry the target is, where that could be in doubt. */
  origin: string[];
}

/** Reads a plan and its config entry as they are now. */
export function resolvePlan(document: unknown, workspace: Workspace, what: string, carried?: Carried): Resolved {
  const { root, allowRemote } = workspace;
  const input = readPlan(document, what, root);
  const environment = environmentFor(input, workspace);
  const ours = new Variables(root, environment);
  const { plan, notes, origin } = completePlan(input, root, ours, carried);
  const variables = variablesOf(plan.target, root, environment);
  const redactor = new Redactor(secretsOf(plan.target, plan.scenarios, variables, plan.upstream));
  return {
    // A server that was found by name alone is pinned to its file, so that a regression keeps meaning the same one.
    input: plan.target.config
      ? { ...input, target: { ...input.target, config: plan.target.config, server: plan.target.server } }
      : input,
    plan,
    origin,
    digestChange: digestChangeOf(plan.target.fileEnv),
    title: titleOf(redactor.value(plan.target)),
    isolated: isIsolated(plan),
    inputs() {
      const { command, args, cwd, fileEnv } = plan.target;
      const named = placeholdersIn(plan).flatMap(({ kind, name }) =>
        kind === "variable" ? [variables.get(name)] : [],
      );
      return { values: [named, fileEnv, safeEnvironment(environment)], start: { line: command, words: args, cwd } };
    },
    review(exploring) {
      const envFileInProject = hasEnvFileIn(root, plan.target, ours);
      return reviewOf(plan, { variables, allowRemote, notes, envFileInProject, exploring });
    },
  };
}

/** A link that leads out of the project is outside it. */
function hasEnvFileIn(root: string, { envFile = "" }: Target, variables: Variables): boolean {
  const name = fillText(envFile, (found) => variables.value(found));
  const path = resolve(root, expandHome(name, variables.home));
  return isFile(path) && isInside(root, realpathSync(path));
}

export const planKind: Kind = {
  recognises: () => true,
  async load(document, workspace, file) {
    const { input, plan, origin, ...described } = resolvePlan(
      document,
      workspace,
      file ? `The plan ${file}` : "The plan",
    );
    return {
      ...described,
      kind: "plan",
      digest: digestOf(plan),
      record: input,
      async prepare({ shard }) {
        const job = shard
          ? (await import("../shard/job.js")).shardJob(plan, input, workspace, shard)
          : (await import("../../run/plan-job.js")).planJob(plan, workspace);
        return {
          ...job,
          async execute(writer) {
            // Reports point at the plan's file.
            if (file) writer.attach("origin", { file });
            const verdict = await job.execute(writer);
            // A run that was approved with --yes has shown no review.
            const details = [...origin, ...(writer.summary.details ?? [])];
            if (origin.length > 0) writer.summarize({ details });
            return verdict;
          },
        };
      },
    };
  },
};
