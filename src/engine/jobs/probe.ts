// One step of a search: runs a case as a regression, with its trials in the search's own run.

import type { TrialLabel } from "../../../store/trials.js";
import type { Finding } from "../model/finding.js";
import type { Plan } from "../model/plan.js";
import type { RegressionVerdict } from "../model/summary.js";
import { Workspace } from "../project/workspace.js";
import type { Job } from "../run/planned.js";
import { RunWriter, type TrialWriter } from "../run/writer.js";
import { type Case, isCommand, withRounds } from "./case.js";
import { commandRegressionJob } from "./command/job.js";
import { resolvePlan } from "./plan/kind.js";
import { planOf } from "./regression/format.js";
import { type RegressionOptions, regressionJob } from "./regression/job.js";

/** Passes a step's trials on to the run under the step's name, and keeps its findings and summary to itself. */
class StepWriter extends RunWriter {
  readonly findings = new Map<string, Finding>();

  constructor(
    private readonly run: RunWriter,
    private readonly step: string,
    job: Job,
  ) {
    super(run.id, run.store, run.scratch, job, { signal: run.signal, stop: () => {} });
  }

  override trial(label: TrialLabel): TrialWriter {
    return this.run.trial({
      ...label,
      step: this.step,
      variant: [label.variant, this.step].filter(Boolean).join(", "),
    });
  }

  override finding(id: string, body: Finding): void {
    this.findings.set(id, body);
  }

  override attach(): void {}
}

export interface Probed {
  verdict: RegressionVerdict;
  reason?: string;
  findings: Finding[];
}

export interface Step extends RegressionOptions {
  name: string;
  rounds: number;
  /** Where the case runs, if not in the project. */
  at?: Workspace;
}

/** The project as seen from another folder, or with another environment. Its store is never opened. */
export function elsewhere(
  home: Workspace,
  cwd: string,
  environment: Workspace["environment"] = home.environment,
): Workspace {
  return new Workspace({ cwd, store: home.storePath, allowRemote: home.allowRemote, waits: home.waits, environment });
}

export class Prober {
  /** Read once: no revision, and no later edit of a config file, a template or a file of answers, changes what was approved. */
  private readonly approved: Plan | undefined;
  /** The case as it stands. Making it refuses what cannot run here. */
  readonly job: Job;

  constructor(
    original: Case,
    private readonly home: Workspace,
  ) {
    this.approved = isCommand(original) ? undefined : resolvePlan(planOf(original), home, "The case").plan;
    this.job = this.jobOf(original, home, {});
  }

  async probe(one: Case, run: RunWriter, step: Step): Promise<Probed> {
    const job = this.jobOf({ ...withRounds(one, step.rounds), baseline: undefined }, step.at ?? this.home, step);
    const writer = new StepWriter(run, step.name, job);
    const verdict = (await job.execute(writer)) as RegressionVerdict;
    // A step's findings are not stored, so their ids would lead nowhere.
    const reason = writer.summary.reason?.replace(/ \(f_\w{8}\)/, "");
    return { verdict, reason, findings: [...writer.findings.values()] };
  }

  private jobOf(one: Case, at: Workspace, options: RegressionOptions): Job {
    if (isCommand(one)) return commandRegressionJob(one, at, undefined, options);
    const { target, template, upstream } = this.approved ?? {};
    const { plan } = resolvePlan(planOf(one), this.home, "The case", { template, ...upstream });
    return regressionJob(one, { ...plan, target: target ?? plan.target }, at, undefined, options);
  }
}
