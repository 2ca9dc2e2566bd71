import type { ServerInfo } from "../model/mcp.js";
import type { Plan } from "../model/plan.js";
import type { RunVerdict } from "../model/summary.js";
import type { Workspace } from "../project/workspace.js";
import { RunContext } from "../trial/run-context.js";
import { readAccepted } from "./accepted.js";
import type { Subject } from "./control-runner.js";
import { type Batch, PlanRun } from "./plan-run.js";
import type { Job } from "./planned.js";
import type { Tally } from "./tally.js";
import type { RunWriter } from "./writer.js";

export interface PlanJobOptions
  extends Pick<Batch, "wanted" | "adapt" | "controls" | "models" | "watch" | "repeatsControl"> {
  /** It is one shard of the plan. */
  partial?: boolean;
  /** Whether the run has seen what it came for, and need start no more trials. */
  enough?(tally: Tally): boolean;
  /** Whether the first round has shown all that further ones could. */
  isSettled?(tally: Tally, subjects: readonly Subject[]): boolean;
  /** The verdict, where it is not the usual `pass`, `fail` or `inconclusive`. */
  conclude?(tally: Tally, writer: RunWriter, serverInfo: ServerInfo | undefined): RunVerdict;
}

/** The job of running a plan's trials and storing what they show. */
export function planJob(plan: Plan, workspace: Workspace, options: PlanJobOptions = {}): Job {
  const context = new RunContext(plan, workspace);
  const accepted = readAccepted(workspace.root, plan.accepted);
  return {
    redactor: context.redactor,
    hashesOnly: plan.evidence === "hashes",
    async execute(writer) {
      const run = new PlanRun(context, writer, accepted);
      const { enough, isSettled } = options;
      await run.runTrials({
        ...options,
        enough: () => enough?.(run.tally) ?? false,
        isSettled: isSettled && ((subjects) => isSettled(run.tally, subjects)),
      });
      const verdict = run.conclude(plan, { partial: options.partial });
      return options.conclude?.(run.tally, writer, run.serverInfo) ?? verdict;
    },
  };
}
