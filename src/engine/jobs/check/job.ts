// A check: learns a plan, and runs it a tool at a time, the most telling first, for as long as its budget lasts.

import type { TrialLabel } from "../../../../store/trials.js";
import { canonical } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { isAdvice } from "../../base/user-error.js";
import { inParallel } from "../../base/wait.js";
import { expectation } from "../../checks/expectation.js";
import { failedButApplied } from "../../checks/failed-but-applied.js";
import type { Learnt } from "../../explore/explorer.js";
import { routesOf } from "../../explore/recipe.js";
import { scenarioNameOf, scenarioOf, worthOf } from "../../explore/scenarios.js";
import { caseOf } from "../../faults/fault.js";
import { faultNamed } from "../../faults/list.js";
import { Skipped } from "../../model/event.js";
import type { Plan } from "../../model/plan.js";
import type { RunVerdict } from "../../model/summary.js";
import { digestOf } from "../../plan/digest.js";
import { storable } from "../../plan/storable.js";
import { databasePortsOf } from "../../plan/upstream/databases.js";
import type { Workspace } from "../../project/workspace.js";
import type { Judgement } from "../../run/judge.js";
import { type Batch, PlanRun } from "../../run/plan-run.js";
import type { Job } from "../../run/planned.js";
import { type FaultTrial, faultTrialsOf } from "../../run/schedule.js";
import { CORES, RunContext } from "../../trial/run-context.js";
import { UpstreamNetwork } from "../../upstream/network.js";
import type { Resolved } from "../plan/kind.js";
import { describeTools, type Ending, hasErrorOn, OUT_OF_TIME, type Tools } from "./conclusion.js";
import { Learner } from "./learn.js";

/** The most telling tool gets every fault. So does the second, if it can begin within this share of the budget. */
const SECOND_SHARE = 0.25;
/** The others get every fault only if the check can then end within this share of its budget. */
const EASY_SHARE = 0.45;
const MOST_TOOLS_TESTED = 200;

export function checkJob(given: Resolved, budgetMs: number, workspace: Workspace): Job {
  const { plan, variables, redactor } = new RunContext(given.plan, workspace);
  return {
    redactor,
    hashesOnly: plan.evidence === "hashes",
    async execute(writer) {
      const clock = new AbortController();
      const timer = setTimeout(() => clock.abort(new Skipped(OUT_OF_TIME)), budgetMs);
      writer.summarize({ endsBy: Date.now() + budgetMs });
      const network = await UpstreamNetwork.open(writer.scratch, databasePortsOf(plan, variables));
      try {
        const signal = AbortSignal.any([writer.signal, clock.signal]);
        return await new Check(new Learner(given, workspace, writer, network, signal), {
          workspace,
          writer,
          network,
          signal,
          budgetMs,
        }).run();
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
}

/** What can lose data or mishandle an API. The rest is much the same for every tool of one server. */
const isOfData = ({ fault, variant }: FaultTrial, { effect }: Learnt): boolean =>
  Boolean(fault.needs?.includes("upstream")) ||
  (effect
    ? ["lost-reply", "race", "kill", "awkward-text"].includes(fault.name) && variant !== "after-request"
    : fault.name === "race" && !variant);

function isLabelOfData({ fault: name, variant }: TrialLabel, one: Learnt): boolean {
  const fault = faultNamed(name);
  return fault !== undefined && isOfData({ fault, variant }, one);
}

/** Whether each of them came to its end, in a batch that the clock stopped. */
function hadFaultsOfData(one: Learnt, plan: Plan, { tally }: PlanRun): boolean {
  const due = faultTrialsOf(plan).filter(
    (trial) =>
      trial.scenario &&
      isOfData(trial, one) &&
      !caseOf(trial.fault, trial.variant)?.extra &&
      (one.usesApi || !trial.fault.needs?.includes("upstream")),
  );
  return due.every(({ fault, variant, scenario }) =>
    tally.outcomes
      .where((label) => label.scenario === scenario?.name && label.fault === fault.name && label.variant === variant)
      .some(({ untested }) => untested?.reason !== OUT_OF_TIME),
  );
}

/** That a guessed call fails with no fault speaks against the guess, and not against the server. */
function asGuess({ control }: TrialLabel, judgement: Judgement): Judgement {
  const ofGuess = judgement.violations.filter(({ check }) => [expectation, failedButApplied].includes(check));
  if (!control || !ofGuess[0]) return judgement;
  return {
    violations: judgement.violations.filter((one) => !ofGuess.includes(one)),
    untested: { verdict: "inconclusive", reason: ofGuess[0].violation.observed },
  };
}

class Check {
  private readonly began = performance.now();
  private readonly tools: Tools = { confirmed: [], unlearnt: [], abridged: [], cutShort: [] };

  constructor(
    private readonly learner: Learner,
    private readonly at: Surroundings,
  ) {}

  async run(): Promise<RunVerdict> {
    const { workspace, writer } = this.at;
    const explored = await this.learner.explore(this.at.budgetMs);
    const ranked = explored.learnt.toSorted((a, b) => worthOf(b) - worthOf(a)).slice(0, MOST_TOOLS_TESTED);
    this.tools.unlearnt = explored.unlearnt;
    const routes = routesOf(...ranked.map(({ recipe }) => recipe));
    const planOf = (scenarios: Parameters<Learner["inputWith"]>[2]): Resolved =>
      this.learner.resolve(this.learner.inputWith(explored.start, routes, scenarios));
    const context = new RunContext(planOf([]).plan, workspace);
    context.dialect = this.learner.dialects.get(canonical(explored.start)) ?? context.dialect;
    const run = new PlanRun(context, writer);
    const { name } = explored.history.serverInfo?.server ?? {};
    if (name) writer.summarize({ target: named(name) });

    const scenarios = new Map<Learnt, ReturnType<typeof scenarioOf>>();
    const admit = async (one: Learnt): Promise<Learnt | undefined> => {
      const confirmed = await this.learner.confirm(one, explored);
      try {
        if (typeof confirmed === "string")
          return void this.tools.unlearnt.push({ recipe: one.recipe, error: confirmed });
        const scenario = scenarioOf(confirmed, ranked.slice(ranked.indexOf(one) + 1));
        planOf([scenario]);
        scenarios.set(confirmed, scenario);
        return confirmed;
      } catch (error) {
        if (!isAdvice(error)) throw error;
        return void this.tools.unlearnt.push({ recipe: one.recipe, error: error.message });
      }
    };
    const test = async (
      one: Learnt | undefined,
      wanted?: (trial: FaultTrial) => boolean,
      onTrial?: Batch["onTrial"],
    ): Promise<void> => {
      const own = one && scenarios.get(one);
      const { network, signal } = this.at;
      const isUrgent = (trial: FaultTrial): boolean => one !== undefined && isOfData(trial, one);
      const { plan } = planOf(own ? [own] : []);
      await run.runTrials({ scenarios: plan.scenarios, network, signal, wanted, isUrgent, onTrial, revise: asGuess });
      if (one && signal.aborted && !hadFaultsOfData(one, plan, run)) this.tools.cutShort.push(one);
    };

    // The first tool has its faults of data before the others are confirmed, so that a finding comes soon.
    const waiting = [...ranked];
    let first: Learnt | undefined;
    while (!first && waiting.length > 0) first = await admit(waiting.shift() as Learnt);
    let dataTested = (): void => {};
    const onTrial = (label: TrialLabel): void => {
      if (!first || !isLabelOfData(label, first)) dataTested();
    };
    const testing = explored.history.serverInfo ? test(first, undefined, onTrial) : Promise.resolve();
    await Promise.race([
      testing,
      new Promise<void>((resolve) => {
        dataTested = resolve;
      }),
    ]);
    const later = new Map<Learnt, Learnt | undefined>();
    await inParallel(waiting, CORES, async (one) => void later.set(one, await admit(one)));
    this.tools.confirmed = [first, ...waiting.map((one) => later.get(one))].filter((one) => one !== undefined);
    const publish = (): Resolved => {
      const learnt = planOf(this.tools.confirmed.flatMap((one) => scenarios.get(one) ?? []));
      writer.attach("learnt", storable(learnt.input, workspace));
      writer.summarize({ planDigest: digestOf(learnt.plan) });
      return learnt;
    };
    publish();
    await Promise.all([testing, this.testOthers(testing, test)]);

    this.dropUnusable(run);
    const verdict = run.conclude(publish().plan);
    // That the time ran out is among the details.
    if (writer.summary.reason === OUT_OF_TIME && verdict !== "inconclusive") writer.summarize({ reason: undefined });
    return describeTools(this.tools, explored.history, run, this.at) ?? verdict;
  }

  /** A scenario on which no fault of data could be judged is a guess that failed, and says nothing of the others. */
  private dropUnusable({ tally }: PlanRun): void {
    this.tools.confirmed = this.tools.confirmed.filter((one) => {
      const name = scenarioNameOf(one.recipe);
      const outcomes = tally.outcomes.where(({ scenario }) => scenario === name);
      const gaps = outcomes.filter(({ inconclusive }) => inconclusive);
      const gap = gaps[0]?.untested;
      const isJudged = outcomes.some(
        ({ label, covered }) => covered && label.fault && (this.learner.namesFaults || isLabelOfData(label, one)),
      );
      const works = !gaps.some(({ label }) => label.control === "once");
      if (!gap || (works && isJudged) || hasErrorOn(name, tally)) return true;
      tally.outcomes.forget(name);
      this.tools.unlearnt.push({ recipe: one.recipe, error: gap.reason });
      return false;
    });
  }

  private async testOthers(
    first: Promise<void>,
    test: (one: Learnt, wanted: (trial: FaultTrial) => boolean) => Promise<void>,
  ): Promise<void> {
    const { signal, budgetMs } = this.at;
    const [began, others] = [performance.now(), this.tools.confirmed.slice(1)];
    const isWithin = (share: number, moreMs: number = 0): boolean =>
      performance.now() - this.began + moreMs < share * budgetMs;
    let hasTime = this.learner.namesFaults;
    if (!hasTime && isWithin(SECOND_SHARE)) {
      const thorough = others.splice(0, others[0]?.effect ? 1 : 0);
      await Promise.all([first, ...thorough.map((one) => test(one, ({ scenario }) => scenario !== undefined))]);
      const eachMs = (performance.now() - began) / (1 + thorough.length);
      const neededMs = others.reduce((sum, { effect }) => sum + (effect ? eachMs : eachMs / 3), 0);
      hasTime = isWithin(EASY_SHARE, neededMs);
    }
    await inParallel(others, 3, async (one) => {
      if (signal.aborted) return;
      if (!hasTime) this.tools.abridged.push(one);
      await test(one, (trial) => trial.scenario !== undefined && (hasTime || isOfData(trial, one)));
    });
  }
}
