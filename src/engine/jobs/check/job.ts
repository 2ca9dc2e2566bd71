// A check: learns a plan, and runs it for as long as its budget lasts. The most telling tool gets every fault, then each
// other tool its faults of data, and then each the rest.

import { canonical } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { Deferred, inParallel } from "../../base/wait.js";
import type { Learnt } from "../../explore/explorer.js";
import { byWorth, scenarioNameOf } from "../../explore/scenarios.js";
import { Skipped } from "../../model/event.js";
import { failsRun } from "../../model/finding.js";
import type { Plan } from "../../model/plan.js";
import type { RunVerdict } from "../../model/summary.js";
import { digestOf } from "../../plan/digest.js";
import { storable } from "../../plan/storable.js";
import { databasePortsOf } from "../../plan/upstream/databases.js";
import type { Workspace } from "../../project/workspace.js";
import { PlanRun } from "../../run/plan-run.js";
import type { Job } from "../../run/planned.js";
import type { FaultTrial } from "../../run/schedule.js";
import { CORES, RunContext } from "../../trial/run-context.js";
import { UpstreamNetwork } from "../../upstream/network.js";
import type { Resolved } from "../plan/kind.js";
import { describeTools, type Ending, hasErrorOn, OUT_OF_TIME, type Tools } from "./conclusion.js";
import { asGuess, failedGuesses } from "./guesses.js";
import { type Explored, Learner } from "./learn.js";
import { LearntPlan } from "./learnt-plan.js";
import { isOfData, repeatsKnownLoss } from "./priorities.js";

/** A pass takes the whole budget if it needs it. With an error to fix, no tool begins its other faults past this share. */
const SHARE_AFTER_AN_ERROR = 0.25;
/** How many further tools get their faults of data before the first gets its other faults. */
const DATA_BEFORE_THE_REST = 2;
/** A tool's controls run one after another, so it takes several tools to keep the cores busy. */
const TOOLS_AT_ONCE = CORES + 1;

export function checkJob(given: Resolved, budgetMs: number, workspace: Workspace): Job {
  const { plan, variables, redactor } = new RunContext(given.plan, workspace);
  return {
    redactor,
    hashesOnly: plan.evidence === "hashes",
    async execute(writer) {
      const [clock, began] = [new AbortController(), performance.now()];
      const timer = setTimeout(() => clock.abort(new Skipped(OUT_OF_TIME)), budgetMs);
      writer.summarize({ endsBy: Date.now() + budgetMs });
      const network = await UpstreamNetwork.open(writer.scratch, databasePortsOf(plan, variables));
      try {
        const signal = AbortSignal.any([writer.signal, clock.signal]);
        const learner = new Learner(given, workspace, writer, network, signal);
        const explored = await learner.explore(budgetMs);
        return await new Check(learner, explored, { workspace, writer, network, signal, budgetMs, began }).run();
      } finally {
        clearTimeout(timer);
        await network.release();
      }
    },
  };
}

interface Surroundings extends Ending {
  workspace: Workspace;
  network: UpstreamNetwork;
  /** By `performance.now()`. */
  began: number;
}

/** The trials of one tool, under way. */
interface Testing {
  /** Its faults of data have all begun. For the first tool, one of them has ended. */
  underWay: Promise<void>;
  /** Settles whether it gets its other faults. */
  rest: Deferred<boolean>;
  done: Promise<void>;
  /** Once it is done: whether that was before the end of the budget. */
  wasWhole(): boolean;
}

class Check {
  private readonly plan: LearntPlan;
  private readonly trials: PlanRun;
  private readonly tools: Tools;
  private readonly testings = new Map<Learnt | undefined, Testing>();

  constructor(
    private readonly learner: Learner,
    private readonly explored: Explored,
    private readonly at: Surroundings,
  ) {
    this.plan = new LearntPlan(learner, explored);
    this.tools = {
      confirmed: [],
      unlearnt: this.plan.unlearnt,
      abridged: [],
      unpaired: new Set(),
      cutShort: [],
      unjudged: new Map(),
    };
    const context = new RunContext(this.plan.with([]).plan, at.workspace, learner.starts);
    context.dialect = learner.dialects.get(canonical(explored.start)) ?? context.dialect;
    this.trials = new PlanRun(context, at.writer);
  }

  async run(): Promise<RunVerdict> {
    const { writer } = this.at;
    const { history } = this.explored;
    const { name } = history.serverInfo?.server ?? {};
    if (name) writer.summarize({ target: named(name) });
    try {
      if (history.serverInfo) await this.testAll();
    } finally {
      for (const { rest } of this.testings.values()) rest.resolve(false);
      await Promise.allSettled([...this.testings.values()].map(({ done }) => done));
    }
    this.dropFailedGuesses();
    this.dropHalfTested();
    const verdict = this.trials.conclude(this.publish(), { countsUncalled: false });
    // That the time ran out is among the details.
    if (writer.summary.reason === OUT_OF_TIME && verdict !== "inconclusive") writer.summarize({ reason: undefined });
    return describeTools(this.tools, history, this.trials, this.at) ?? verdict;
  }

  private async testAll(): Promise<void> {
    // The first tool has a fault before the others are confirmed, so that a finding comes soon.
    const waiting = [...this.plan.candidates];
    let first: Learnt | undefined;
    while (!first && waiting.length > 0) first = await this.plan.admit(waiting.shift() as Learnt);
    const lead = this.begin(first, true);
    lead.rest.resolve(true);
    await lead.underWay;

    const admitted = new Map<Learnt, Learnt | undefined>();
    await inParallel(waiting, CORES, async (one) => void admitted.set(one, await this.plan.admit(one)));
    const retried = await this.plan.retryUnlearnt(CORES);
    const others = [...waiting.flatMap((one) => admitted.get(one) ?? []), ...retried].sort(byWorth);
    this.tools.confirmed = [...(first ? [first] : []), ...others];
    this.publish();

    await inParallel(others, TOOLS_AT_ONCE, async (one) => {
      if (!this.at.signal.aborted) await this.begin(one).underWay;
    });
    await inParallel(others, TOOLS_AT_ONCE, async (one) => {
      const [testing, goesOn] = [this.testings.get(one), this.hasTimeForMore()];
      testing?.rest.resolve(goesOn);
      await testing?.done;
      if (!goesOn || !testing?.wasWhole()) this.tools.abridged.push(one);
    });
    await lead.done;
    if (first && !lead.wasWhole()) this.tools.abridged.push(first);
  }

  private hasTimeForMore(): boolean {
    const { began, budgetMs } = this.at;
    const isEarly = performance.now() - began < SHARE_AFTER_AN_ERROR * budgetMs;
    return isEarly || this.learner.namesFaults || !this.trials.tally.findings.some(failsRun);
  }

  /** `leads`: it also has the faults that call no tool. With no tool, it has only those. */
  private begin(one: Learnt | undefined, leads: boolean = false): Testing {
    const { network, signal } = this.at;
    const { tally } = this.trials;
    const { plan } = this.plan.with(one ? [one] : []);
    const [underWay, rest] = [new Deferred<void>(), new Deferred<boolean>()];
    const rank = this.testings.size;
    let [hadFaultsOfData, wasWhole] = [false, false];
    const wanted = (trial: FaultTrial): boolean => {
      if (!one || !repeatsKnownLoss(trial, tally.findings)) return leads || trial.scenario !== undefined;
      this.tools.unpaired.add(one);
      return false;
    };
    const done = this.trials
      .runTrials({
        scenarios: plan.scenarios,
        network,
        signal,
        wanted,
        revise(label, judgement) {
          if (leads && label.fault && !judgement.untested) underWay.resolve();
          return asGuess(label, judgement);
        },
        urgency: {
          isUrgent: (trial) => one !== undefined && isOfData(trial, one),
          // What the end of the budget cuts off is wasted, so one tool's trials go before the next one's.
          rank: { urgent: rank, others: leads ? DATA_BEFORE_THE_REST + 0.5 : this.tools.confirmed.length + rank },
          wantsOthers: () => {
            underWay.resolve();
            return rest.promise;
          },
          onDone() {
            hadFaultsOfData = true;
          },
        },
      })
      .then(() => {
        wasWhole = !signal.aborted;
        if (one && !hadFaultsOfData) this.tools.cutShort.push(one);
      });
    const testing = { underWay: Promise.race([underWay.promise, done]), rest, done, wasWhole: () => wasWhole };
    this.testings.set(one, testing);
    return testing;
  }

  private publish(): Plan {
    const { writer, workspace } = this.at;
    const { input, plan } = this.plan.with(this.tools.confirmed);
    writer.attach("learnt", storable(input, workspace));
    writer.summarize({ planDigest: digestOf(plan) });
    return plan;
  }

  private dropFailedGuesses(): void {
    const { tools, trials, learner } = this;
    for (const [one, { reason, gaps }] of failedGuesses(tools.confirmed, trials.tally, learner.namesFaults)) {
      trials.tally.outcomes.forget(
        (outcome) => gaps?.includes(outcome) ?? outcome.label.scenario === scenarioNameOf(one),
      );
      if (!gaps) tools.confirmed.splice(tools.confirmed.indexOf(one), 1);
      if (gaps || one.isContested) tools.unjudged.set(one, reason);
      else tools.unlearnt.push({ recipe: one.recipe, error: reason });
    }
  }

  /** What a tool passed before the clock stopped it earns no claim: the trial that would fail may be the next. */
  private dropHalfTested(): void {
    const { tally } = this.trials;
    const names = this.tools.cutShort.map(scenarioNameOf).filter((name) => !hasErrorOn(name, tally));
    tally.outcomes.forget(({ label, inconclusive }) => !inconclusive && names.includes(label.scenario ?? ""));
  }
}
