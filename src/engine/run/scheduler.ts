import type { TrialLabel } from "../../../store/trials.js";
import { inParallel } from "../base/wait.js";
import { caseOf, type Fault } from "../faults/fault.js";
import { eventsOf, type History } from "../model/history.js";
import type { ServerInfo } from "../model/mcp.js";
import type { ControlName, PartModel, Scenario } from "../model/plan.js";
import { type Baseline, learn } from "../oracle/baseline.js";
import type { Controls } from "../oracle/inference/samples.js";
import { killsInside } from "../oracle/points.js";
import { usesTrialName } from "../plan/store-commands.js";
import type { Scratch } from "../process/scratch.js";
import type { EventSink } from "../trial/history-writer.js";
import { CORES, type RunContext } from "../trial/run-context.js";
import { runTrial, type TrialOrder } from "../trial/run-trial.js";
import { lacksOf } from "./abilities.js";
import { blindReason, isolationUnproved } from "./blind.js";
import { LATER_CONTROLS, onceControl } from "./controls.js";
import { hasFixedPort, leakIn } from "./isolation.js";
import { needsIsolationControl, testIsolation } from "./isolation-control.js";
import { type Judgement, judge } from "./judge.js";
import { aimsOf, type FaultTrial, faultTrialsOf, type Lacks, laterControlsFor, obstacleTo } from "./schedule.js";
import { type Perform, runStepControls } from "./step-controls.js";
import type { Untested } from "./verdict.js";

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
  /** What the parts of the state must still do, as for a regression. */
  models?: readonly PartModel[];
  /** Asked before each trial after the controls. */
  enough?(): boolean;
}

/** One scenario, with what its controls have taught. */
export interface Subject {
  scenario?: Scenario;
  controls: Controls;
  baseline: Baseline;
  /** Where its `kill` trials stopped the target inside a call or a start: each point once, and each timed kill. */
  killedAt: Set<string>;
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
  /** How many controls have run. */
  private controlTrials = 0;

  constructor(private readonly options: TrialSchedulerOptions) {
    const { scenarios } = options.context.plan;
    this.subjects = (scenarios.length > 0 ? scenarios : [undefined]).map((scenario) => this.newSubject(scenario));
    this.trials = faultTrialsOf(options.context.plan).filter((trial) => options.wanted?.(trial, 1) ?? true);
  }

  async run(): Promise<void> {
    const { context, expect, wanted, signal, enough } = this.options;
    const { repeat } = context.plan.limits;
    const rounds = Array.from({ length: repeat }, (_, index) => index + 1);
    const faults = rounds.flatMap((round) =>
      this.trials.filter((trial) => wanted?.(trial, round) ?? true).map((trial) => ({ trial, round })),
    );
    expect(this.subjects.length * repeat + faults.length);

    // Controls run one at a time until one of them shows that trials do not share their data.
    const waiting = [...this.subjects];
    while (waiting.length > 0 && this.width() === 1) await this.firstControl(waiting.shift() as Subject);
    await inParallel(waiting, this.width(), (subject) => this.firstControl(subject));
    this.lacks = lacksOf(context, this.subjects[0]?.controls.once);
    const later = this.subjects.flatMap((subject) => this.laterOrders(subject).map((order) => ({ subject, order })));
    expect(this.controlTrials + later.length + faults.length);
    await this.laterControls(later);
    await inParallel(this.subjects, this.width(), (subject) => this.stepControls(subject));

    const again = rounds
      .slice(1)
      .flatMap((round) => this.subjects.map((subject) => ({ round, run: () => this.repeatControl(subject, round) })));
    const work = [
      ...again,
      ...faults.flatMap(({ trial, round }) => this.workOf(trial, round).map((run) => ({ round, run }))),
    ];
    expect(this.controlTrials + work.length);
    await inParallel(
      work.sort((a, b) => a.round - b.round),
      this.width(true),
      async ({ run }) => {
        if (!signal.aborted && !enough?.()) await run();
      },
    );
  }

  private newSubject(scenario?: Scenario): Subject {
    return { scenario, controls: {}, baseline: this.learn({}), killedAt: new Set() };
  }

  private learn(controls: Controls): Baseline {
    const { context, models } = this.options;
    const { isolated, plan } = context;
    return learn(controls, { isolated, external: isolated && usesTrialName(plan), models });
  }

  /** Trials mostly wait, so more of them run than there are cores. `trusted`: the controls have found no leak. */
  private width(trusted: boolean = false): number {
    const { context } = this.options;
    const proved = this.subjects.some(
      ({ baseline, controls }) => controls.isolation || (baseline.touchesDir && baseline.visible && !baseline.external),
    );
    // What a restart forgets may be in a shared database that each start empties.
    const mayShare = this.subjects.some(
      ({ baseline, scenario }) =>
        baseline.external && baseline.durability?.durable === false && scenario?.expect.durable !== false,
    );
    return context.isolated && !hasFixedPort(context.plan.target) && (proved || (trusted && !mayShare)) ? 3 * CORES : 1;
  }

  private trialsOf({ scenario }: Subject): FaultTrial[] {
    return this.trials.filter((trial) => trial.scenario === scenario);
  }

  private feasibleTrialsOf(subject: Subject): FaultTrial[] {
    const { plan } = this.options.context;
    return this.trialsOf(subject).filter((trial) => !obstacleTo(trial, plan, this.lacks, subject.baseline));
  }

  private onceOrder(subject: Subject, round?: number): TrialOrder {
    const { scenario } = subject;
    // The restart tests the isolation, and shows whether there is anything stored to lose.
    const wanted =
      this.options.context.isolated ||
      scenario?.expect.durable ||
      this.trialsOf(subject).some(({ fault }) => fault.state);
    return {
      label: { scenario: scenario?.name, control: "once", round },
      workload: onceControl(round === undefined && Boolean(wanted)),
      scenario,
    };
  }

  /** Why a tool is not called again: it may be writing to real data, and no other call has shown `{{dir}}` or `{{trial}}` in use. */
  private heldBack({ scenario }: Subject): string | undefined {
    if (this.subjects.some(({ baseline, controls }) => baseline.touchesDir || controls.isolation)) return undefined;
    const earlier = this.subjects.find(
      (one) => one.scenario?.call.tool === scenario?.call.tool && isolationUnproved(one.baseline),
    );
    return earlier?.scenario && blindReason(earlier.scenario, earlier.baseline);
  }

  private async firstControl(subject: Subject): Promise<void> {
    const { context, signal } = this.options;
    const order = this.onceOrder(subject);
    const reason =
      this.halted ?? (this.trialsOf(subject).some(({ fault }) => fault.state) ? this.heldBack(subject) : undefined);
    if (signal.aborted) return;
    if (reason) return this.notRun(order.label, { verdict: "inconclusive", reason });
    const { history: once, end } = await this.perform(order, subject);
    Object.assign(subject, { controls: { once }, baseline: this.learn({ once }) });
    this.serverInfo ??= once.serverInfo;
    if (!this.serverInfo) this.halted = once.ended?.reason;
    context.lingers ||= eventsOf(once, "linger").length > 0;
    const leak = this.leakIn(once, subject) ?? (await this.isolationControl(subject, once));
    end(leak ?? judge(once, subject.baseline, subject.controls));
  }

  /** Tests `{{trial}}`. Where the claim fails, what `once` saw is not the scenario's own, and this is its judgement. */
  private async isolationControl(subject: Subject, once: History): Promise<Judgement | undefined> {
    const { scenario, baseline } = subject;
    const { signal } = this.options;
    if (!scenario || this.halted || signal.aborted || !needsIsolationControl(baseline)) return undefined;
    const { history: isolation, leak } = await testIsolation({
      scenario,
      once,
      baseline,
      perform: async (order, doubt) => {
        const { history, end } = await this.perform(order, subject);
        const reason = signal.aborted ? undefined : doubt(history);
        end({ violations: [], untested: reason ? { verdict: "inconclusive", reason } : history.ended });
        return history;
      },
    });
    subject.controls = { once, isolation };
    subject.baseline = this.learn(subject.controls);
    return this.haltFor(leak);
  }

  private leakIn(control: History, { controls, baseline }: Subject): Judgement | undefined {
    const { isolated } = this.options.context;
    return this.haltFor(isolated && controls.once ? leakIn(control, controls.once, baseline) : undefined);
  }

  private haltFor(reason: string | undefined): Judgement | undefined {
    this.halted ??= reason;
    return reason === undefined ? undefined : { violations: [], untested: { verdict: "inconclusive", reason } };
  }

  private laterOrders(subject: Subject): TrialOrder[] {
    const { scenario, baseline } = subject;
    const { controls = [], models } = this.options;
    if (!scenario || this.halted) return [];
    const faults = this.feasibleTrialsOf(subject);
    const asked = models?.length ? [...controls, "series" as const] : controls;
    return laterControlsFor(
      scenario,
      baseline,
      faults.map(({ fault }) => fault),
      asked,
    ).flatMap((control) => {
      const workload = LATER_CONTROLS[control];
      const variants = workload.variants?.(baseline) ?? [undefined];
      return variants.map((variant) => ({ label: { scenario: scenario.name, control, variant }, workload, scenario }));
    });
  }

  /** They are judged together, when all of a scenario's have run: it takes all of them to infer the models. */
  private async laterControls(later: ReadonlyArray<{ subject: Subject; order: TrialOrder }>): Promise<void> {
    const done: Array<{ subject: Subject; history: History; end: TrialReport["end"] }> = [];
    await inParallel(later, this.width(), async ({ subject, order }) => {
      if (this.options.signal.aborted) return;
      if (this.halted) return this.notRun(order.label, { verdict: "inconclusive", reason: this.halted });
      const { history, end } = await this.perform(order, subject);
      const leak = this.leakIn(history, subject);
      if (leak) end(leak);
      else done.push({ subject, history, end });
    });
    for (const subject of new Set(done.map((one) => one.subject))) {
      const own = done.filter((one) => one.subject === subject);
      // A control that broke off teaches only up to where it did, and a fault must not be held to half a lesson.
      const whole = own.flatMap(({ history }) => (history.ended ? [] : history));
      const named = (name: ControlName): History[] => whole.filter(({ label }) => label.control === name);
      const [[twice], [series], [reversed]] = [named("twice"), named("series"), named("reversed")];
      subject.controls = { ...subject.controls, twice, series, reversed: series && reversed, varied: named("varied") };
      subject.baseline = this.learn(subject.controls);
      for (const { history, end } of own) end(judge(history, subject.baseline, subject.controls));
    }
  }

  /** They rest on the models, and teach where a fault can come between two steps, and what unlike calls do. */
  private async stepControls(subject: Subject): Promise<void> {
    const { scenario, baseline, controls } = subject;
    const { context, signal } = this.options;
    if (!scenario || !context.isolated || this.halted || signal.aborted) return;
    const trials = this.feasibleTrialsOf(subject);
    const perform: Perform = async (order, doubt) => {
      const { history, end } = await this.perform(order, subject);
      end({ violations: [], untested: doubt(history) });
      return history;
    };
    const { longSeries, ...taught } = await runStepControls(scenario, baseline, {
      trials,
      canTrace: controls.series !== undefined && !this.lacks.process,
      width: this.width(),
      perform,
    });
    if (!taught.traced && !taught.resumed && taught.serial.length === 0) return;
    subject.controls = { ...controls, ...taught };
    subject.baseline = { ...this.learn(subject.controls), longSeries };
  }

  private async repeatControl(subject: Subject, round: number): Promise<void> {
    const { plan } = this.options.context;
    // Where faults are held back from a tool that may be on real data, so are further rounds of its control.
    const isHeld =
      isolationUnproved(subject.baseline) &&
      this.trialsOf(subject).some((trial) => obstacleTo(trial, plan, this.lacks, subject.baseline));
    if (this.halted || isHeld || !subject.controls.once) return;
    const { history, end } = await this.perform(this.onceOrder(subject, round), subject);
    end(judge(history, subject.baseline, subject.controls));
  }

  /** The trials that one case of a fault comes to, now that the controls have run. */
  private workOf(trial: FaultTrial, round: number): Array<() => Promise<void>> {
    const { context, adapt } = this.options;
    const { fault, variant, scenario } = trial;
    const label = { scenario: scenario?.name, fault: fault.name, variant, round: round > 1 ? round : undefined };
    const subject = this.subjects.find((one) => one.scenario === scenario) ?? this.newSubject();
    const { extra, trials } = caseOf(fault, variant) ?? {};
    const obstacle: Untested | undefined = this.halted
      ? { verdict: "inconclusive", reason: this.halted }
      : obstacleTo(trial, context.plan, this.lacks, subject.baseline);
    if (obstacle) return round === 1 && !extra ? [async () => this.notRun(label, obstacle)] : [];
    return (trials?.(subject.baseline) ?? [{}]).map((own, index) => {
      const workload = { ...(adapt?.(fault) ?? fault), ...own };
      return () => this.aim({ label, workload, scenario }, subject, index, aimsOf(fault, context.isolated));
    });
  }

  private async aim(order: TrialOrder, subject: Subject, index: number, aims: number): Promise<void> {
    const { history, end } = await this.perform(order, subject);
    const judgement = { ...judge(history, subject.baseline, subject.controls), order: index };
    for (const place of killsInside(history)) subject.killedAt.add(place);
    if (!judgement.missed || aims === 1 || this.options.signal.aborted) return end(judgement);
    end({
      ...judgement,
      untested: { verdict: "skipped", reason: `${judgement.untested?.reason} It was aimed again.` },
    });
    await this.aim(order, subject, index, aims - 1);
  }

  private async perform(
    order: TrialOrder,
    { baseline }: Subject,
  ): Promise<{ history: History; end: TrialReport["end"] }> {
    const { sink, end } = this.options.report(order.label);
    if (order.label.control) this.controlTrials++;
    return { history: await runTrial(order, { ...this.options, baseline, sink }), end };
  }

  private notRun(label: TrialLabel, untested: Untested): void {
    this.options.report(label).end({ violations: [], untested });
  }
}
