import type { TrialLabel } from "../../../store/trials.js";
import { allEnded, Deferred, inParallel, Slots } from "../base/wait.js";
import { caseOf, type Fault } from "../faults/fault.js";
import { hint } from "../model/mcp.js";
import type { Scenario } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { databasePortsOf } from "../plan/upstream/databases.js";
import type { Scratch } from "../process/scratch.js";
import type { EventSink } from "../trial/history-writer.js";
import { LONG_CALL_MS } from "../trial/moments.js";
import { CORES } from "../trial/run-context.js";
import { runTrial, type TrialOrder } from "../trial/run-trial.js";
import type { TrialSetting } from "../trial/trial.js";
import { Turn } from "../trial/turn.js";
import type { UpstreamNetwork } from "../upstream/network.js";
import { ControlRunner, type ControlRunnerOptions, type Performed, type Subject } from "./control-runner.js";
import { FaultRunner, reusesProcess } from "./fault-runner.js";
import type { Judgement } from "./judge.js";
import { aimsOf, type FaultTrial, faultTrialsOf, mayTakeTurns, obstacleTo } from "./schedule.js";
import { Spares } from "./spares.js";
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
  /** Asked once, when the last of the urgent ones begins. The others wait for its answer. */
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
  /** Whether each further round has a plain call too. Default: yes. */
  repeatsControl?: boolean;
  urgency?: Urgency;
  /** Changes how a fault is carried out. It may only do less than was approved. */
  adapt?(fault: Fault): Fault;
  /** Asked after the first round: whether it has shown all that further ones could. They wait for it. */
  isSettled?(subjects: readonly Subject[]): boolean;
  /** Asked before each trial after the controls. */
  enough?(): boolean;
}

interface Work {
  round: number;
  trial?: FaultTrial;
  /** It may take over a process. */
  reuses?: boolean;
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
  private readonly spares = new Spares();
  private readonly faults: FaultRunner;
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
    const { spares } = this;
    const perform = this.perform.bind(this);
    this.faults = new FaultRunner({ signal: options.signal, spares, taught: this.taught.promise, perform });
    this.controls = new ControlRunner({
      ...options,
      scenarios,
      trials: this.trials,
      spares,
      perform,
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
      await this.spares.release();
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

    const allBegun = new Deferred<void>();
    const first = this.runRounds(urgent, allBegun.resolve).then(async () => {
      await Promise.allSettled(this.early.values());
      if (!signal.aborted) urgency?.onDone();
    });
    const others = Promise.race([allBegun.promise, first]).then(async () => {
      if (!urgency || !(await urgency.wantsOthers())) return;
      this.rank = urgency.rank.others;
      const later = this.wantedIn(1, trials).filter((trial) => !urgent.includes(trial));
      await controls.serialControls(later);
      await this.workThrough(this.workFor(later, rounds));
    });
    await allEnded([first, others]);
  }

  private async runRounds(trials: readonly FaultTrial[], onAllBegun: () => void): Promise<void> {
    const { controls, rounds } = this;
    const { isSettled, repeatsControl = true } = this.options;
    const withControls = (some: readonly number[]): Work[] => [
      ...some
        .filter((round) => round > 1 && repeatsControl)
        .flatMap((round) =>
          controls.subjects.map((subject) => ({ round, run: () => controls.repeatControl(subject, round) })),
        ),
      ...this.workFor(trials, some),
    ];
    if (!isSettled) return this.workThrough(withControls(rounds), onAllBegun);
    await this.workThrough(withControls([1]));
    await Promise.all(this.early.values());
    if (!isSettled(controls.subjects)) await this.workThrough(withControls(rounds.slice(1)), onAllBegun);
  }

  private wantedIn(round: number, trials: readonly FaultTrial[]): FaultTrial[] {
    return trials.filter((trial) => this.options.wanted?.(trial, round) ?? true);
  }

  private workFor(trials: readonly FaultTrial[], rounds: readonly number[]): Work[] {
    return rounds.flatMap((round) =>
      this.wantedIn(round, trials)
        .filter((trial) => round > 1 || !this.early.has(trial))
        .flatMap((trial) => this.workOf(trial, round)),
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
    const begin = async (one: Work): Promise<void> => {
      if (one === ordered.at(-1)) onAllBegun?.();
      if (isWanted()) await one.run();
    };
    // Each takes the process that the one before it left, so few run side by side, and a scenario's stay together.
    const scenarioOf = ({ trial }: Work): number =>
      controls.subjects.findIndex(({ scenario }) => scenario === trial?.scenario);
    const reusing = ordered.filter(({ reuses }) => reuses).sort((a, b) => scenarioOf(a) - scenarioOf(b));
    const fresh = ordered.filter((one) => !one.reuses && !takesTurns(one));
    const width = controls.width(true);
    const mostlyWait = controls.subjects.some(({ baseline }) => baseline.callMs >= LONG_CALL_MS);
    await allEnded([inParallel(reusing, mostlyWait ? width : CORES, begin), inParallel(fresh, width, begin)]);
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
    for (const attempt of this.faults.alone.splice(0)) if (isWanted()) await this.faults.run(attempt);
  }

  private beginEarly({ scenario }: Subject): void {
    const { controls } = this;
    const { urgency, enough } = this.options;
    // One scenario's traced control leaves a core idle.
    const hasRoom = controls.subjects.length === 1 && controls.width() > 1 && !enough?.();
    for (const trial of this.trials) {
      const isEarly = caseOf(trial.fault, trial.variant)?.early && (urgency?.isUrgent(trial) ?? hasRoom);
      if (!isEarly || trial.scenario !== scenario) continue;
      const work = this.workOf(trial, 1);
      if (work.some(({ reuses }) => reuses)) continue;
      const running = Promise.all(work.map(({ run }) => run()));
      // A failure is thrown once the other trials are over.
      running.catch(() => {});
      this.early.set(trial, running);
    }
  }

  /** The trials that one case of a fault comes to, now that the controls have run. */
  private workOf(trial: FaultTrial, round: number): Work[] {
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
    if (obstacle && (round > 1 || extra || isBesideThePoint)) return [];
    if (obstacle) return [{ round, trial, run: async () => this.notRun(label, obstacle) }];
    return (trials?.(subject.baseline) ?? [{}]).map((own, index) => {
      const order = { label, workload: { ...(adapt?.(fault) ?? fault), ...own }, scenario };
      const attempt = { order, subject, index, aims: aimsOf(fault, context.isolated) };
      return { round, trial, reuses: reusesProcess(order, subject), run: (turn) => this.faults.run(attempt, turn) };
    });
  }

  private async perform(
    order: TrialOrder,
    baseline: Baseline,
    more: Pick<TrialSetting, "turn" | "handover">,
  ): Promise<Performed> {
    const { sink, end } = this.options.report(order.label);
    const { network, rank } = this;
    return { history: await runTrial(order, { ...this.options, ...more, baseline, sink, network, rank }), end };
  }

  private notRun(label: TrialLabel, untested: Untested): void {
    this.options.report(label).end({ violations: [], untested });
  }
}
