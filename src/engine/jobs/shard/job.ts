import { canonical, sha256 } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";
import { caseOf } from "../../faults/fault.js";
import type { Plan } from "../../model/plan.js";
import { isIsolated } from "../../plan/plan.js";
import type { PlanInput } from "../../plan/schema.js";
import { scriptsOf } from "../../project/entry-scripts.js";
import { sourceOf } from "../../project/source.js";
import type { Workspace } from "../../project/workspace.js";
import { planJob } from "../../run/plan-job.js";
import type { Job } from "../../run/planned.js";
import { type FaultTrial, faultTrialsOf } from "../../run/schedule.js";
import type { Shard, ShardRecord } from "./shard.js";

const cellOf = ({ scenario, fault }: FaultTrial): string => JSON.stringify([scenario?.name, fault.name]);

/**
 * Deals the trials out, by the plan alone. Those of one fault on one scenario stay together, with all their rounds,
 * so that a rate or a claim is worked out from the same trials as in an unsplit run.
 */
function deal(trials: readonly FaultTrial[], of: number): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const cell of trials.map(cellOf)) sizes.set(cell, (sizes.get(cell) ?? 0) + 1);
  const loads = Array.from({ length: of }, () => 0);
  const shards = new Map<string, number>();
  for (const [cell, size] of [...sizes].sort((a, b) => b[1] - a[1])) {
    const least = Math.min(...loads);
    const place = loads.indexOf(least);
    loads[place] = least + size;
    shards.set(cell, place + 1);
  }
  return shards;
}

/** Other uncommitted files do not count: each machine leaves its own logs and reports about. */
async function codeOf({ command, args, cwd }: PlanInput["target"], workspace: Workspace): Promise<string> {
  const scripts = scriptsOf({ line: command, words: args, cwd }, workspace.root);
  const [tracked, started] = await Promise.all([sourceOf(workspace), sourceOf(workspace, scripts, false)]);
  return sha256(canonical({ revision: tracked?.revision, files: started?.files }));
}

/** The job of running the controls and one shard's part of the other trials. */
export function shardJob(plan: Plan, input: PlanInput, workspace: Workspace, { index, of }: Shard): Job {
  if (of > 1 && plan.scenarios.length > 0 && !isIsolated(plan)) {
    throw new UserError(
      "A plan on real data cannot be split: its shards would disturb each other. Point the target's data at {{dir}} or {{trial}}, or leave out --shard.",
    );
  }
  // A case that only sharpens its fault goes with it, and may come to no trial. So no shard owes one.
  const trials = faultTrialsOf(plan).filter(({ fault, variant }) => !caseOf(fault, variant)?.extra);
  const shards = deal(trials, of);
  const layout = trials.map((trial) => ({
    scenario: trial.scenario?.name,
    fault: trial.fault.name,
    variant: trial.variant,
    shard: shards.get(cellOf(trial)) ?? 1,
  }));
  const job = planJob(plan, workspace, { partial: of > 1, wanted: (trial) => shards.get(cellOf(trial)) === index });
  const own = layout.filter(({ shard }) => shard === index).length;
  const details = [
    `Shard ${index} of ${of}: the controls and ${own} of the plan's ${layout.length} fault trials. This verdict is the shard's; shakedown report gives the whole run's.`,
  ];
  return {
    ...job,
    async execute(writer) {
      writer.summarize({ shard: { index, of }, details });
      const record: ShardRecord = { index, of, layout, code: await codeOf(input.target, workspace), gone: [] };
      writer.attach("shard", record);
      const verdict = await job.execute(writer);
      // Another shard may still find what this one did not, so only the whole run calls a finding gone.
      writer.attach("shard", { ...record, gone: writer.summary.gone ?? [] });
      writer.summary.gone = [];
      return verdict;
    },
  };
}
