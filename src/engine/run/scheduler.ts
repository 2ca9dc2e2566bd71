import type { TrialLabel } from "../../../store/trials.js";
import { Deferred, inParallel, Slots } from "../base/wait.js";
import { caseOf, type Fault } from "../faults/fault.js";
import { eventsOf } from "../model/history.js";
import { hint } from "../model/mcp.js";
import type { Scenario } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { killsInside } from "../oracle/points.js";
import { databasePortsOf } from "../plan/upstream/databases.js";
import type { Scratch } from "../process/scratch.js";
import type { EventSink } from "../trial/history-writer.js";
import { runTrial, type TrialOrder } from "../trial/run-trial.js";
import { Turn } from "../trial/turn.js";
import type { UpstreamNetwork } from "../upstream/network.js";
import { ControlRunner, type ControlRunnerOptions, type Performed, type Subject } from "./control-runner.js";
import { type Judgement, judge } from "./judge.js";
import { aimsOf, type FaultTrial, faultTrialsOf, mayTakeTurns, obstacleTo } from "./schedule.js";
import type { Untested } from "./verdict.js";

/** Where one trial's events and judgement go. */
interface TrialReport {
  sink: EventSink;
  end(judgement: Judgement): void;
}

/** For isolated plans only: its two parts overlap. */
interface Urgency {
  /** These run before the others. */
  isUrgent(trial: FaultTrial): boolean;
  /** Among schedulers that share the cores, the lowest rank goes first. */
  rank: { urgent: number; others: number };
  /** Asked once, when the urgent ones have all begun. The others wait for its answer. */
  wantsOthers(): Promise<boolean>;
  /** Called once the controls and the urgent ones have all come to their end, and none was cut off. */
  onDone(): void;
}

export interface TrialSchedulerOptions
  extends Pick<ControlRunnerOptions, "context" | "signal" | "controls" | "models"> {
  scratch: Scratch;
  /** In place of the plan's. */
  scenarios?: Scenario[];
  /** One that is open already, and stays so. */
  network?: UpstreamNetwork;
  report(label: TrialLabel): TrialReport;
  /** Told how many trials there will be, whenever that is better known. */
  expect(total: number): void;
  /** Narrows the plan's trials, as for a regression. */
  wanted?(trial: FaultTrial, round: number): boolean;
  urgency?: Urgency;
  /** Changes how a fault is carried out. It may only do less than was approved. */
  adapt?(fault: Fault): Fault;
  /** Asked before each trial after the controls. */
  enough?(): boolean;
}

interface Work {
  round: number;
  trial?: FaultTrial;
  run(turn?: Turn): Promise<void>;
}

/** On data that trials share: how many may be waiting for their API at one time. */
const MOST_WAITING = 6;

/** Runs a plan's trials: first the controls, then the faults. */
export class TrialScheduler {
  readonly controls: ControlRunner;
  private readonly trials: FaultTrial[];
  private readonly rounds: number[];
  /** How many trials have been queued since the controls. */
  private scheduled = 0;
  private rank: number | undefined;
  private network: UpstreamNetwork | undefined;
  /** The trials that could not start beside another. */
  private readonly alone: Array<Work["run"]> = [];
  /** The trials that began beside the last controls. */
  private readonly early = new Map<FaultTrial, Promise<unknown>>();
  /** No fault is judged before this. */
  private readonly taught = new Deferred<void>();

  constructor(private readonly options: TrialSchedulerOptions) {
    const { plan } = options.context;
    const { scenarios = plan.scenarios } = options;
    this.trials = faultTrialsOf({ ...plan, scenarios }).filter((trial) => options.wanted?.(trial, 1) ?? true);
    this.rank = options.urgency?.rank.urgent;
    this.rounds = Array.from({ length: plan.limits.repeat }, (_, index) => index + 1);
    this.controls = new ControlRunner({
      ...options,
      scenarios,
      trials: this.trials,
      perform: (order, baseline) => this.perform(order, baseline),
      notRun: (label, untested) => this.notRun(label, untested),
      beforeSteps: (subject) => this.beginEarly(subject),
    });
  }

  async run(): Promise<void> {
    const { context, scratch } = this.options;
    const { plan, variables } = context;
    const opener =
      plan.upstream && !this.options.network ? (await import("../upstream/network.js")).UpstreamNetwork : undefined;
    const own = await opener?.open(scratch, databasePortsOf(plan, variables));
    this.network = own ?? this.options.network;
    try {
      await this.runTrials();
      await Promise.all(this.early.values());
    } finally {
      this.taught.resolve();
      await Promise.allSettled(this.early.values());
      await own?.release();
    }
  }

  private async runTrials(): Promise<void> {
    const { expect, urgency, signal } = this.options;
    const { controls, trials, rounds } = this;
    const urgent = trials.filter((trial) => urgency?.isUrgent(trial) ?? true);
    const faults = rounds.flatMap((round) => this.wantedIn(round, urgent)).length;
    expect(controls.subjects.length * rounds.length + faults);
    await controls.run((total) => expect(total + faults));
    await controls.serialControls(urgent);
    this.taught.resolve();

    const again = rounds
      .slice(1)
      .flatMap((round) =>
        controls.subjects.map((subject) => ({ round, run: () => controls.repeatControl(subject, round) })),
      );
    const allBegun = new Deferred<void>();
    const first = this.workThrough([...again, ...this.workFor(urgent)], allBegun.resolve).then(async () => {
      await Promise.allSettled(this.early.values());
      if (!signal.aborted) urgency?.onDone();
    });
    const others = Promise.race([allBegun.promise, first]).then(async () => {
      if (!urgency || !(await urgency.wantsOthers())) return;
      this.rank = urgency.rank.others;
      const later = this.wantedIn(1, trials).filter((trial) => !urgent.includes(trial));
      await controls.serialControls(later);
      await this.workThrough(this.workFor(later));
    });
    await Promise.allSettled([first, others]);
    await Promise.all([first, others]);
  }

  private wantedIn(round: number, trials: readonly FaultTrial[]): FaultTrial[] {
    return trials.filter((trial) => this.options.wanted?.(trial, round) ?? true);
  }

  private workFor(trials: readonly FaultTrial[]): Work[] {
    return this.rounds.flatMap((round) =>
      this.wantedIn(round, trials)
        .filter((trial) => round > 1 || !this.early.has(trial))
        .flatMap((trial) => this.workOf(trial, round).map((run) => ({ round, run, trial }))),
    );
  }

  private async workThrough(work: Work[], onAllBegun?: () => void): Promise<void> {
    const { context, expect, signal, enough } = this.options;
    const { controls } = this;
    this.scheduled += work.length;
    expect(controls.performed + this.early.size + this.scheduled);
    const isWanted = (): boolean => !signal.aborted && !enough?.();
    // A call that writes may hold what it read of the data for as long as it waits.
    const takesTurns = ({ trial }: Work): boolean =>
      trial !== undefined &&
      mayTakeTurns(trial.fault, context.plan) &&
      hint(controls.subjects.find(({ scenario }) => scenario === trial.scenario)?.baseline.tool, "readOnlyHint");
    // The longest waits begin first.
    const haste = ({ trial }: Work): number => (trial?.fault.waitsLong ? 1 : 0);
    const ordered = work.sort((a, b) => a.round - b.round || haste(b) - haste(a));
    await inParallel(
      ordered.filter((one) => !takesTurns(one)),
      controls.width(true),
      async (one) => {
        if (one === ordered.at(-1)) onAllBegun?.();
        if (isWanted()) await one.run();
      },
    );
    const turns = new Slots(1);
    await inParallel(ordered.filter(takesTurns), MOST_WAITING, async ({ run }) => {
      const turn = new Turn(turns);
      await turn.take();
      try {
        if (isWanted()) await run(turn);
      } finally {
        turn.release();
      }
    });
    for (const run of this.alone.splice(0)) if (isWanted()) await run();
  }

  private beginEarly({ scenario }: Subject): void {
    for (const trial of this.trials) {
      const isEarly = caseOf(trial.fault, trial.variant)?.early && this.options.urgency?.isUrgent(trial);
      if (!isEarly || trial.scenario !== scenario) continue;
      const running = Promise.all(this.workOf(trial, 1).map((run) => run()));
      // A failure is thrown once the other trials are over.
      running.catch(() => {});
      this.early.set(trial, running);
    }
  }

  /** The trials that one case of a fault comes to, now that the controls have run. */
  private workOf(trial: FaultTrial, round: number): Array<Work["run"]> {
    const { context, adapt } = this.options;
    const { fault, variant, scenario } = trial;
    const label = { scenario: scenario?.name, fault: fault.name, variant, round: round > 1 ? round : undefined };
    const { subjects, halted, lacks } = this.controls;
    const subject = subjects.find((one) => one.scenario === scenario) ?? this.controls.newSubject();
    const { extra, trials } = caseOf(fault, variant) ?? {};
    const obstacle: Untested | undefined = halted
      ? { verdict: "inconclusive", reason: halted }
      : obstacleTo(trial, context.plan, lacks, subject.baseline);
    // A confined target has a stand-in whether it has an API or not.
    const isBesideThePoint =
      context.plan.confine &&
      context.plan.faults === "default" &&
      fault.needs?.includes("upstream") &&
      !subject.baseline.api;
    if (obstacle) return round === 1 && !extra && !isBesideThePoint ? [async () => this.notRun(label, obstacle)] : [];
    return (trials?.(subject.baseline) ?? [{}]).map((own, index) => {
      const workload = { ...(adapt?.(fault) ?? fault), ...own };
      return (turn) => this.aim({ label, workload, scenario }, subject, index, aimsOf(fault, context.isolated), turn);
    });
  }

  private async aim(order: TrialOrder, subject: Subject, index: number, aims: number, turn?: Turn): Promise<void> {
    const { history, end } = await this.perform(order, subject.baseline, turn);
    await this.taught.promise;
    const judgement = { ...judge(history, subject.baseline, subject.controls), order: index };
    for (const place of killsInside(history)) subject.killedAt.add(place);
    // A target may allow only one process at a time.
    if (turn && eventsOf(history, "start").length > eventsOf(history, "ready").length && judgement.untested) {
      this.alone.push(() => this.aim(order, subject, index, aims));
      return end({
        violations: [],
        untested: { verdict: "skipped", reason: `${judgement.untested.reason} It was run again alone.` },
      });
    }
    if (!judgement.missed || aims === 1 || this.options.signal.aborted) return end(judgement);
    end({
      ...judgement,
      untested: { verdict: "skipped", reason: `${judgement.untested?.reason} It was aimed again.` },
    });
    await this.aim(order, subject, index, aims - 1);
  }

  private async perform(order: TrialOrder, baseline: Baseline, turn?: Turn): Promise<Performed> {
    const { sink, end } = this.options.report(order.label);
    const { network, rank } = this;
    return { history: await runTrial(order, { ...this.options, baseline, sink, turn, network, rank }), end };
  }

  private notRun(label: TrialLabel, untested: Untested): void {
    this.options.report(label).end({ violations: [], untested });
  }
}
