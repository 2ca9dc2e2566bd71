import type { TrialLabel } from "../../../store/trials.js";
import { inParallel } from "../base/wait.js";
import type { Fault } from "../faults/fault.js";
import { eventsOf } from "../model/history.js";
import type { ServerInfo } from "../model/mcp.js";
import { hint } from "../model/mcp.js";
import type { ControlName, Scenario } from "../model/plan.js";
import { type Baseline, type Controls, learn } from "../oracle/baseline.js";
import { usesSlot } from "../plan/placeholders.js";
import type { Scratch } from "../process/scratch.js";
import type { EventSink } from "../trial/history-writer.js";
import { CORES, type RunContext } from "../trial/run-context.js";
import { runTrial, type TrialOrder } from "../trial/run-trial.js";
import { lacksOf } from "./abilities.js";
import { LATER_CONTROLS, onceControl } from "./controls.js";
import { leakIn } from "./isolation.js";
import { type Judgement, judge } from "./judge.js";
import { type FaultTrial, faultTrialsOf, type Lacks, type Obstacle, obstacleTo } from "./schedule.js";

/** Where one trial's events and judgement go. */
export interface TrialReport {
  sink: EventSink;
  end(judgement: Judgement): void;
}

export interface TrialSchedulerOptions {
  context: RunContext;
  scratch: Scratch;
  signal: AbortSignal;
  report(label: TrialLabel): TrialReport;
  /** Told how many trials there will be, whenever that is better known. */
  expect(total: number): void;
  /** Narrows the plan's trials, as for a regression. */
  wanted?(trial: FaultTrial, round: number): boolean;
  /** Changes how a fault is carried out. It may only do less than was approved. */
  adapt?(fault: Fault): Fault;
  /** Controls to run even if no fault needs them. */
  controls?: readonly ControlName[];
  /** Asked before each trial after the controls. */
  enough?(): boolean;
}

interface Subject {
  scenario?: Scenario;
  controls: Controls;
  baseline: Baseline;
}

/** Runs a plan's trials: first the controls, which test the isolation and teach what is normal, then the faults. */
export class TrialScheduler {
  /** One for each scenario; in a survey, one with no scenario. */
  readonly subjects: Subject[];
  serverInfo: ServerInfo | undefined;
  /** Why no fault was run at all. */
  halted: string | undefined;
  private readonly trials: FaultTrial[];
  private lacks: Lacks = {};

  constructor(private readonly options: TrialSchedulerOptions) {
    const { scenarios } = options.context.plan;
    this.subjects = (scenarios.length > 0 ? scenarios : [undefined]).map((scenario) => ({
      scenario,
      controls: {},
      baseline: learn({}),
    }));
    this.trials = faultTrialsOf(options.context.plan).filter((trial) => options.wanted?.(trial, 1) ?? true);
  }

  async run(): Promise<void> {
    const { context, expect, wanted } = this.options;
    const { repeat } = context.plan.limits;
    const rounds = Array.from({ length: repeat }, (_, index) => index + 1);
    const faults = rounds.flatMap((round) =>
      this.trials.filter((trial) => wanted?.(trial, round) ?? true).map((trial) => ({ trial, round })),
    );
    expect(this.subjects.length * repeat + faults.length);

    // The first control runs alone: until it has, nothing shows that trials do not share their data.
    const [first, ...others] = this.subjects;
    if (first) await this.control(first, "once");
    await inParallel(others, this.width(), (subject) => this.control(subject, "once"));
    this.lacks = lacksOf(context, first?.controls.once);
    const later = this.subjects.flatMap((subject) => this.controlsFor(subject).map((name) => ({ subject, name })));
    expect(this.subjects.length * repeat + faults.length + later.length);
    await inParallel(later, this.width(), ({ subject, name }) => this.control(subject, name));

    const again = rounds
      .slice(1)
      .flatMap((round) => this.subjects.map((subject) => ({ round, run: () => this.repeatControl(subject, round) })));
    const work = [...again, ...faults.map(({ trial, round }) => ({ round, run: () => this.fault(trial, round) }))];
    await inParallel(
      work.sort((a, b) => a.round - b.round),
      this.width(true),
      async ({ run }) => {
        if (!this.options.signal.aborted && !this.options.enough?.()) await run();
      },
    );
  }

  /** Trials mostly wait, so more of them run than there are cores. `trusted`: the controls have found no leak. */
  private width(trusted: boolean = false): number {
    const { context } = this.options;
    const { command, url } = context.plan.target;
    const fixedPort = command !== undefined && url !== undefined && !usesSlot(url, "port");
    const seenInDir = this.subjects.some(({ baseline }) => baseline.changesDir && baseline.by !== "nothing");
    return context.isolated && !fixedPort && (trusted || seenInDir) ? 3 * CORES : 1;
  }

  private runnable(subject: Subject): FaultTrial[] {
    const { plan } = this.options.context;
    return this.trials.filter(
      (trial) => trial.scenario === subject.scenario && !obstacleTo(trial, plan, this.lacks, subject.baseline),
    );
  }

  private controlsFor(subject: Subject): Exclude<ControlName, "once">[] {
    const { scenario, baseline } = subject;
    if (!scenario || !baseline.works || this.halted) return [];
    const faults = this.runnable(subject).map(({ fault }) => fault);
    const readOnly = hint(baseline.tool, "readOnlyHint");
    const seen = baseline.by !== "nothing";
    const series = seen && faults.some(({ several }) => several);
    const needed = {
      // For a read-only tool it tests that claim. For another, it tells an effect from chance and tests the isolation.
      twice: readOnly ? seen || faults.length > 0 : seen && faults.length > 0,
      series,
      reversed: series && (baseline.by === "amounts" || usesSlot(scenario.call, "n")),
    };
    return (["twice", "series", "reversed"] as const).filter(
      (name) => needed[name] || this.options.controls?.includes(name),
    );
  }

  private onceOrder({ scenario }: Subject, round?: number): TrialOrder {
    const faults = this.trials.filter((trial) => trial.scenario === scenario).map(({ fault }) => fault);
    // The restart tests the isolation, and shows whether there is anything stored to lose.
    const restart =
      round === undefined &&
      faults.some(({ state }) => this.options.context.isolated || state === "stored" || state === "seen");
    return { label: { scenario: scenario?.name, control: "once", round }, procedure: onceControl(restart), scenario };
  }

  private async control(subject: Subject, name: ControlName): Promise<void> {
    const { context, signal, report } = this.options;
    const { scenario } = subject;
    const order =
      name === "once"
        ? this.onceOrder(subject)
        : { label: { scenario: scenario?.name, control: name }, procedure: LATER_CONTROLS[name], scenario };
    if (signal.aborted) return;
    if (this.halted) return this.notRun(order.label, { verdict: "inconclusive", reason: this.halted });
    const { sink, end } = report(order.label);
    const history = await runTrial(order, { ...this.options, baseline: subject.baseline, sink });
    this.serverInfo ??= history.serverInfo;
    // A control that broke off teaches only up to where it did, and a fault must not be held to half a lesson.
    const controls = { ...subject.controls, [name]: history };
    if (name === "once" || !history.ended) Object.assign(subject, { controls, baseline: learn(controls) });
    const leak = context.isolated ? leakIn(subject.controls, subject.baseline) : undefined;
    if (name === "once" && !this.serverInfo) this.halted = history.ended?.reason;
    this.halted ??= leak;
    context.lingers ||= eventsOf(history, "linger").length > 0;
    const judgement = judge(history, subject.baseline, subject.controls);
    end(leak ? { violations: [], otherwise: "inconclusive", reason: leak } : judgement);
  }

  private async repeatControl(subject: Subject, round: number): Promise<void> {
    if (!this.halted) await this.trial(this.onceOrder(subject, round), subject);
  }

  private async fault(trial: FaultTrial, round: number): Promise<void> {
    const { plan } = this.options.context;
    const { fault, variant, scenario } = trial;
    const label = { scenario: scenario?.name, fault: fault.name, variant, round: round > 1 ? round : undefined };
    const subject = this.subjects.find((one) => one.scenario === scenario) ?? { controls: {}, baseline: learn({}) };
    const obstacle: Obstacle | undefined = this.halted
      ? { verdict: "inconclusive", reason: this.halted }
      : obstacleTo(trial, plan, this.lacks, subject.baseline);
    if (!obstacle) await this.trial({ label, procedure: this.options.adapt?.(fault) ?? fault, scenario }, subject);
    else if (round === 1) this.notRun(label, obstacle);
  }

  private async trial(order: TrialOrder, { baseline, controls }: Subject): Promise<void> {
    const { sink, end } = this.options.report(order.label);
    end(judge(await runTrial(order, { ...this.options, baseline, sink }), baseline, controls));
  }

  private notRun(label: TrialLabel, { verdict, reason }: Obstacle): void {
    this.options.report(label).end({ violations: [], otherwise: verdict, reason });
  }
}
