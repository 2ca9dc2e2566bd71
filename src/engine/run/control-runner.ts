import type { TrialLabel } from "../../../store/trials.js";
import { inParallel } from "../base/wait.js";
import { caseOf } from "../faults/fault.js";
import { callsOf, eventsOf, type History } from "../model/history.js";
import type { ServerInfo } from "../model/mcp.js";
import { type ControlName, type PartModel, type Scenario, WIDTH } from "../model/plan.js";
import { type Baseline, learn } from "../oracle/baseline.js";
import type { Controls } from "../oracle/inference/samples.js";
import { noRequestReason } from "../oracle/upstream/advice.js";
import { notesOf } from "../oracle/upstream/requests.js";
import { isContained } from "../plan/containment.js";
import { usesTrialName } from "../plan/store-commands.js";
import { CORES, type RunContext } from "../trial/run-context.js";
import type { TrialOrder } from "../trial/run-trial.js";
import type { Handover } from "../trial/spare.js";
import { lacksOf } from "./abilities.js";
import { blindReason, isolationUnproved } from "./blind.js";
import { LATER_CONTROLS, onceControl } from "./controls.js";
import { hasFixedPort, leakIn } from "./isolation.js";
import { needsIsolationControl, testIsolation } from "./isolation-control.js";
import { type Judgement, judge } from "./judge.js";
import { tryResuming } from "./resumed-control.js";
import { keepsNoState, mayReuse } from "./reuse-control.js";
import { type FaultTrial, type Lacks, laterControlsFor, obstacleTo } from "./schedule.js";
import type { Spares } from "./spares.js";
import { findSteps, type Perform, runSerialOrders } from "./step-controls.js";
import type { Untested } from "./verdict.js";

/** A trial that has run, and awaits its judgement. */
export interface Performed {
  history: History;
  end(judgement: Judgement): void;
}

export interface ControlRunnerOptions {
  context: RunContext;
  signal: AbortSignal;
  scenarios: readonly Scenario[];
  /** The trials of faults that are to follow. They decide which controls are needed. */
  trials: readonly FaultTrial[];
  /** Controls to run even if no fault needs them. */
  controls?: readonly ControlName[];
  /** What the parts of the state must still do, as for a regression. */
  models?: readonly PartModel[];
  spares: Spares;
  perform(order: TrialOrder, baseline: Baseline, more: { handover?: Handover }): Promise<Performed>;
  notRun(label: TrialLabel, untested: Untested): void;
  /** Told when all that is left to learn of a scenario is where its steps are. */
  beforeSteps(subject: Subject): void;
}

/** One scenario, with what its controls have taught. */
export interface Subject {
  scenario?: Scenario;
  controls: Controls;
  baseline: Baseline;
  /** Where its `kill` trials stopped the target inside a call or a start: each point once, and each timed kill. */
  killedAt: Set<string>;
  /** As far as has been seen, a process that has served one of its trials serves the next as a fresh one would. */
  keepsNoState: boolean;
}

/** Runs a plan's controls, which test the isolation and teach what is normal. */
export class ControlRunner {
  /** One for each scenario; in a survey, one with no scenario. */
  readonly subjects: Subject[];
  serverInfo: ServerInfo | undefined;
  /** Why no fault is to be run at all. */
  halted: string | undefined;
  lacks: Lacks = {};
  /** How many controls have run. */
  performed = 0;

  constructor(private readonly options: ControlRunnerOptions) {
    const { scenarios } = options;
    this.subjects = (scenarios.length > 0 ? scenarios : [undefined]).map((scenario) => this.newSubject(scenario));
  }

  /** `expect` is told how many controls there will be, once that is roughly known. */
  async run(expect: (total: number) => void): Promise<void> {
    // Controls run one at a time until one of them shows that trials do not share their data.
    const waiting = [...this.subjects];
    while (waiting.length > 0 && this.width() === 1) await this.firstControl(waiting.shift() as Subject);
    await inParallel(waiting, this.width(), (subject) => this.firstControl(subject));
    this.lacks = lacksOf(this.options.context, this.subjects[0]?.controls.once);
    const later = this.subjects.flatMap((subject) => this.laterOrders(subject).map((order) => ({ subject, order })));
    expect(this.performed + later.length);
    await this.laterControls(later);
    await inParallel(this.subjects, this.width(), (subject) => this.stepControls(subject));
  }

  newSubject(scenario?: Scenario): Subject {
    return { scenario, controls: {}, baseline: this.learn({}), killedAt: new Set(), keepsNoState: false };
  }

  private learn(controls: Controls): Baseline {
    const { context, models } = this.options;
    const { isolated, plan } = context;
    return learn(controls, {
      isolated,
      contained: isContained(plan),
      external: isolated && usesTrialName(plan),
      models,
    });
  }

  private teach(subject: Subject, more: Controls, longSeries: number = subject.baseline.longSeries): void {
    subject.controls = { ...subject.controls, ...more };
    subject.baseline = this.learn(subject.controls);
    subject.baseline.longSeries = longSeries;
  }

  /** Trials mostly wait, so more of them run than there are cores. `trusted`: the controls have found no leak. */
  width(trusted: boolean = false): number {
    const { context } = this.options;
    const proved =
      (isContained(context.plan) && !usesTrialName(context.plan)) ||
      this.subjects.some(
        ({ baseline, controls }) =>
          controls.isolation || (baseline.touchesDir && baseline.visible && !baseline.external),
      );
    // What a restart forgets may be in a shared database that each start empties.
    const mayShare = this.subjects.some(
      ({ baseline, scenario }) =>
        baseline.external && baseline.durability?.durable === false && scenario?.expect.durable !== false,
    );
    return context.isolated && !hasFixedPort(context.plan.target) && (proved || (trusted && !mayShare)) ? 3 * CORES : 1;
  }

  private trialsOf({ scenario }: Subject): FaultTrial[] {
    return this.options.trials.filter((trial) => trial.scenario === scenario);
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
    const { context, signal, spares } = this.options;
    const order = this.onceOrder(subject);
    const reason =
      this.halted ?? (this.trialsOf(subject).some(({ fault }) => fault.state) ? this.heldBack(subject) : undefined);
    if (signal.aborted) return;
    if (reason) return this.options.notRun(order.label, { verdict: "inconclusive", reason });
    const handover = mayReuse(context.plan, this.trialsOf(subject)) ? spares.handover(subject.scenario) : undefined;
    const { history: once, end } = await this.perform(order, subject, handover);
    this.teach(subject, { once });
    this.serverInfo ??= once.serverInfo;
    if (!this.serverInfo) this.halted = once.ended?.reason;
    context.lingers ||= eventsOf(once, "linger").length > 0;
    const leak =
      this.haltFor(this.whyStandInIsUnused(subject)) ??
      this.leakIn(once, subject) ??
      (await this.isolationControl(subject, once));
    end(leak ?? judge(once, subject.baseline, subject.controls));
    if (handover) await this.reuseControl(subject);
  }

  /** It only teaches: a target need not bear having its folder emptied. */
  private async reuseControl(subject: Subject): Promise<void> {
    const { spares } = this.options;
    const perform = async (order: TrialOrder, handover: Handover): Promise<History> => {
      const { history, end } = await this.perform(order, subject, handover);
      end({ violations: [], untested: history.ended && { ...history.ended, verdict: "skipped" } });
      return history;
    };
    subject.keepsNoState = this.mayTeachMore() && (await keepsNoState(subject.baseline, spares, perform));
    if (!subject.keepsNoState) await spares.releaseThoseOf(subject.scenario);
  }

  /**
   * A call that the stand-in did not see may have gone to the real API. In a network of its own it cannot have, so there
   * one scenario may do without the API, as long as some control uses it.
   */
  private whyStandInIsUnused({ controls: { once }, baseline, scenario }: Subject): string | undefined {
    const [standIn] = once ? eventsOf(once, "stand-in") : [];
    if (!once || !standIn || !scenario || baseline.contained || baseline.api || this.options.signal.aborted)
      return undefined;
    if (notesOf(once, "unanswerable").length > 0) return undefined;
    const hasUsed = ({ controls }: Subject): boolean =>
      !controls.once || eventsOf(controls.once, "upstream").length + notesOf(controls.once, "unanswerable").length > 0;
    const wasCalled = callsOf(once).length > 0 || notesOf(once, "unreadable").length > 0;
    return !wasCalled || (standIn.confined && this.subjects.some(hasUsed)) ? undefined : noRequestReason(once);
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
    this.teach(subject, { isolation });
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
    const done: Array<{ subject: Subject; history: History; end: Performed["end"] }> = [];
    await inParallel(later, this.width(), async ({ subject, order }) => {
      if (this.options.signal.aborted) return;
      if (this.halted) return this.options.notRun(order.label, { verdict: "inconclusive", reason: this.halted });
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
      this.teach(subject, { twice, series, reversed: series && reversed, varied: named("varied") });
      for (const { history, end } of own) end(judge(history, subject.baseline, subject.controls));
    }
  }

  /** They rest on the models, and teach where a fault can come between two steps. */
  private async stepControls(subject: Subject): Promise<void> {
    const { scenario } = subject;
    if (!scenario || !this.mayTeachMore()) return;
    const trials = this.feasibleTrialsOf(subject);
    const perform = this.teaching(subject);
    const restarts = trials.some(
      ({ fault }) => fault.state === "stored" || fault.endsProcess || fault.needs?.includes("scratch"),
    );
    const resumed = restarts ? await tryResuming(scenario, subject.baseline, perform) : undefined;
    if (resumed) this.teach(subject, { resumed });
    // Of calls that run out, the traced control also shows whether they stay refused.
    if (subject.baseline.repeatable >= WIDTH && !subject.baseline.quota) this.options.beforeSteps(subject);
    const canTrace = subject.controls.series !== undefined && !this.lacks.process && !subject.baseline.readsOnly;
    const aiming = trials.flatMap(({ fault }) => (fault.traced && canTrace ? fault : []));
    if (aiming.length === 0) return;
    const { traced, longSeries } = await findSteps(scenario, subject.baseline, aiming, perform);
    if (traced) this.teach(subject, { traced }, longSeries);
  }

  /** Teaches what unlike calls do in each order, where one of these trials races them. */
  async serialControls(trials: readonly FaultTrial[]): Promise<void> {
    await inParallel(this.subjects, this.width(), async (subject) => {
      const { scenario, baseline } = subject;
      const isRaced = this.feasibleTrialsOf(subject).some(
        (trial) => trials.includes(trial) && caseOf(trial.fault, trial.variant)?.tool === "alongside",
      );
      if (!scenario || !isRaced || !this.mayTeachMore()) return;
      const serial: History[][] = [];
      await inParallel((scenario.alongside ?? []).keys(), this.width(), async (index) => {
        serial[index] = await runSerialOrders(scenario, index, baseline.points?.method, this.teaching(subject));
      });
      this.teach(subject, { serial });
    });
  }

  private mayTeachMore(): boolean {
    return this.options.context.isolated && !this.halted && !this.options.signal.aborted;
  }

  private teaching(subject: Subject): Perform {
    return async (order, doubt) => {
      const { history, end } = await this.perform(order, subject);
      end({ violations: [], untested: doubt(history) });
      return history;
    };
  }

  async repeatControl(subject: Subject, round: number): Promise<void> {
    const { plan } = this.options.context;
    // Where faults are held back from a tool that may be on real data, so are further rounds of its control.
    const isHeld =
      isolationUnproved(subject.baseline) &&
      this.trialsOf(subject).some((trial) => obstacleTo(trial, plan, this.lacks, subject.baseline));
    if (this.halted || isHeld || !subject.controls.once) return;
    const { history, end } = await this.perform(this.onceOrder(subject, round), subject);
    end(judge(history, subject.baseline, subject.controls));
  }

  private perform(order: TrialOrder, { baseline }: Subject, handover?: Handover): Promise<Performed> {
    this.performed++;
    return this.options.perform(order, baseline, { handover });
  }
}
