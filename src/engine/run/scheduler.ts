import type { TrialLabel } from "../../../store/trials.js";
import { inParallel } from "../base/wait.js";
import { caseOf, type Fault } from "../faults/fault.js";
import type { Baseline } from "../oracle/baseline.js";
import { killsInside } from "../oracle/points.js";
import type { Scratch } from "../process/scratch.js";
import type { EventSink } from "../trial/history-writer.js";
import { runTrial, type TrialOrder } from "../trial/run-trial.js";
import { ControlRunner, type ControlRunnerOptions, type Performed, type Subject } from "./control-runner.js";
import { type Judgement, judge } from "./judge.js";
import { aimsOf, type FaultTrial, faultTrialsOf, obstacleTo } from "./schedule.js";
import type { Untested } from "./verdict.js";

/** Where one trial's events and judgement go. */
export interface TrialReport {
  sink: EventSink;
  end(judgement: Judgement): void;
}

export interface TrialSchedulerOptions
  extends Pick<ControlRunnerOptions, "context" | "signal" | "controls" | "models"> {
  scratch: Scratch;
  report(label: TrialLabel): TrialReport;
  /** Told how many trials there will be, whenever that is better known. */
  expect(total: number): void;
  /** Narrows the plan's trials, as for a regression. */
  wanted?(trial: FaultTrial, round: number): boolean;
  /** Changes how a fault is carried out. It may only do less than was approved. */
  adapt?(fault: Fault): Fault;
  /** Asked before each trial after the controls. */
  enough?(): boolean;
}

/** Runs a plan's trials: first the controls, then the faults. */
export class TrialScheduler {
  readonly controls: ControlRunner;
  private readonly trials: FaultTrial[];

  constructor(private readonly options: TrialSchedulerOptions) {
    this.trials = faultTrialsOf(options.context.plan).filter((trial) => options.wanted?.(trial, 1) ?? true);
    this.controls = new ControlRunner({
      ...options,
      trials: this.trials,
      perform: (order, baseline) => this.perform(order, baseline),
      notRun: (label, untested) => this.notRun(label, untested),
    });
  }

  async run(): Promise<void> {
    const { context, expect, wanted, signal, enough } = this.options;
    const { repeat } = context.plan.limits;
    const rounds = Array.from({ length: repeat }, (_, index) => index + 1);
    const faults = rounds.flatMap((round) =>
      this.trials.filter((trial) => wanted?.(trial, round) ?? true).map((trial) => ({ trial, round })),
    );
    const { controls } = this;
    expect(controls.subjects.length * repeat + faults.length);
    await controls.run((total) => expect(total + faults.length));

    const again = rounds
      .slice(1)
      .flatMap((round) =>
        controls.subjects.map((subject) => ({ round, run: () => controls.repeatControl(subject, round) })),
      );
    const work = [
      ...again,
      ...faults.flatMap(({ trial, round }) => this.workOf(trial, round).map((run) => ({ round, run }))),
    ];
    expect(controls.performed + work.length);
    await inParallel(
      work.sort((a, b) => a.round - b.round),
      controls.width(true),
      async ({ run }) => {
        if (!signal.aborted && !enough?.()) await run();
      },
    );
  }

  /** The trials that one case of a fault comes to, now that the controls have run. */
  private workOf(trial: FaultTrial, round: number): Array<() => Promise<void>> {
    const { context, adapt } = this.options;
    const { fault, variant, scenario } = trial;
    const label = { scenario: scenario?.name, fault: fault.name, variant, round: round > 1 ? round : undefined };
    const { subjects, halted, lacks } = this.controls;
    const subject = subjects.find((one) => one.scenario === scenario) ?? this.controls.newSubject();
    const { extra, trials } = caseOf(fault, variant) ?? {};
    const obstacle: Untested | undefined = halted
      ? { verdict: "inconclusive", reason: halted }
      : obstacleTo(trial, context.plan, lacks, subject.baseline);
    if (obstacle) return round === 1 && !extra ? [async () => this.notRun(label, obstacle)] : [];
    return (trials?.(subject.baseline) ?? [{}]).map((own, index) => {
      const workload = { ...(adapt?.(fault) ?? fault), ...own };
      return () => this.aim({ label, workload, scenario }, subject, index, aimsOf(fault, context.isolated));
    });
  }

  private async aim(order: TrialOrder, subject: Subject, index: number, aims: number): Promise<void> {
    const { history, end } = await this.perform(order, subject.baseline);
    const judgement = { ...judge(history, subject.baseline, subject.controls), order: index };
    for (const place of killsInside(history)) subject.killedAt.add(place);
    if (!judgement.missed || aims === 1 || this.options.signal.aborted) return end(judgement);
    end({
      ...judgement,
      untested: { verdict: "skipped", reason: `${judgement.untested?.reason} It was aimed again.` },
    });
    await this.aim(order, subject, index, aims - 1);
  }

  private async perform(order: TrialOrder, baseline: Baseline): Promise<Performed> {
    const { sink, end } = this.options.report(order.label);
    return { history: await runTrial(order, { ...this.options, baseline, sink }), end };
  }

  private notRun(label: TrialLabel, untested: Untested): void {
    this.options.report(label).end({ violations: [], untested });
  }
}
