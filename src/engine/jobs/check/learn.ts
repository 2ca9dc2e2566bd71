// The first half of a check: finds a way to start the server, explores it, and confirms each scenario in a fresh trial.

import { asWritten, canonical } from "../../base/json.js";
import { Slots } from "../../base/wait.js";
import { type Budget, MOST_CALLS, OutOfBudget } from "../../explore/budget.js";
import { type Exploration, Explorer, type Learnt } from "../../explore/explorer.js";
import { type Effect, effectOf } from "../../explore/observe.js";
import { Prober } from "../../explore/prober.js";
import { type Recipe, setupOf } from "../../explore/recipe.js";
import { amended, type Start, startsOf } from "../../explore/starts.js";
import { Skipped } from "../../model/event.js";
import { eventsOf, type History } from "../../model/history.js";
import type { Route } from "../../model/upstream.js";
import { learn } from "../../oracle/baseline.js";
import { isOpening } from "../../plan/draft/names.js";
import { variablesOf } from "../../plan/launch.js";
import type { PlanInput, ScenarioInput } from "../../plan/schema.js";
import type { Workspace } from "../../project/workspace.js";
import type { RunWriter } from "../../run/writer.js";
import { CORES, RunContext } from "../../trial/run-context.js";
import { runTrial } from "../../trial/run-trial.js";
import type { UpstreamNetwork } from "../../upstream/network.js";
import { type Resolved, resolvePlan } from "../plan/kind.js";

const MOST_STARTS = 10;
/** Of the time and the calls, the share that guessing may take. Finding observers gets as much again. */
const GUESSING = { time: 0.2, calls: 0.6 };
const MOST_FORERUNNERS = 6;

export interface Explored extends Exploration {
  start: Start;
  history: History;
}

export class Learner {
  constructor(
    private readonly given: Resolved,
    private readonly workspace: Workspace,
    private readonly writer: RunWriter,
    private readonly network: UpstreamNetwork,
    private readonly signal: AbortSignal,
  ) {}

  get namesFaults(): boolean {
    return this.given.plan.faults !== "default";
  }

  /** The plan's input with this start, these routes and these scenarios. */
  inputWith(
    { folders, env, ...start }: Start,
    routes: readonly Route[],
    scenarios: readonly ScenarioInput[],
  ): PlanInput {
    const { target, upstream, ...rest } = this.given.input;
    const all = [...(upstream?.routes ?? []), ...routes];
    const made = Object.fromEntries(folders.map((folder) => [`${folder}/`, ""]));
    return asWritten({
      version: 1,
      target: { ...target, ...start, env: env || target.env ? { ...target.env, ...env } : undefined },
      ...rest,
      upstream: all.length > 0 ? { ...upstream, routes: all } : upstream,
      scenarios: scenarios.map((one) => (folders.length > 0 ? { ...one, files: { ...made, ...one.files } } : one)),
    });
  }

  resolve(input: PlanInput): Resolved {
    const { template, upstream } = this.given.plan;
    return resolvePlan(input, this.workspace, "The learnt plan", { template, ...upstream });
  }

  /** The way of starting it under which most of its tools work. */
  async explore(budgetMs: number): Promise<Explored> {
    const { plan } = this.given;
    const { root, environment } = this.workspace;
    const queue = startsOf(plan, { root, variables: variablesOf(plan.target, root, environment) });
    const until = performance.now() + 2 * GUESSING.time * budgetMs;
    const tried: Explored[] = [];
    const worthOf = ({ learnt, history }: Explored): number =>
      1000 * learnt.filter(({ effect }) => effect).length +
      learnt.length +
      (history.serverInfo?.tools.length ? 0.5 : 0) +
      (history.serverInfo ? 0.25 : 0);
    let calls = MOST_CALLS;
    for (let start = queue.shift(); start && tried.length < MOST_STARTS; start = queue.shift()) {
      const began = performance.now();
      const budget = { calls: GUESSING.calls * calls, until: began + (until - began) / 2 };
      const explored = await this.exploreWith(start, budget, () => {
        budget.calls += (1 - GUESSING.calls) * calls;
        budget.until = until;
      });
      calls = Math.max(0, budget.calls);
      tried.push(explored);
      const { learnt, unlearnt, history } = explored;
      if (this.signal.aborted || learnt.some(({ effect }) => effect) || performance.now() > until) break;
      const logged =
        learnt.length === 0
          ? eventsOf(history, "stderr")
              .map(({ text }) => text)
              .join("")
              .slice(-4000)
          : "";
      const complaint = [logged, ...unlearnt.map(({ error }) => error.slice(0, 400))].join("\n");
      const better = amended(start, plan.target, complaint, history.dir);
      if (better) queue.unshift(better);
      else if (learnt.length > 0 && unlearnt.length === 0) break;
    }
    return tried.reduce((best, one) => (worthOf(one) > worthOf(best) ? one : best));
  }

  private async exploreWith(start: Start, budget: Budget, phase: () => void): Promise<Explored> {
    let exploration: Exploration = { learnt: [], unlearnt: [], unseen: [], readers: [] };
    const history = await this.probing("explore", undefined, start, budget, async (prober) => {
      exploration = await new Explorer(prober, prober.trial.session.peer.tools).explore(phase);
    });
    return { ...exploration, start, history };
  }

  /**
   * A call may have worked only for what the exploring had done before it. Gives the tool as it works in a fresh trial,
   * after one of the others if need be; or its error there.
   */
  async confirm(one: Learnt, explored: Explored, mayRepair: boolean = true): Promise<Learnt | string> {
    if (one.stoodAlone) return one;
    let error: string | undefined = "It could not be tried in a fresh trial.";
    let forerunner: Recipe | undefined;
    const budget = { calls: MOST_CALLS, until: Number.POSITIVE_INFINITY };
    await this.probing("confirm", one.recipe.tool.name, explored.start, budget, async (prober) => {
      const first = await prober.run(one.recipe);
      error = first.ok ? undefined : first.text;
      const others = explored.learnt.flatMap(({ recipe, effect }) =>
        effect || recipe.values.length > 0 ? recipe : [],
      );
      const likely = [...others, ...explored.unseen]
        .filter((other) => other.tool !== one.recipe.tool && !setupOf(one.recipe).includes(other))
        .sort((a, b) => Number(isOpening(b.tool)) - Number(isOpening(a.tool)) || setupOf(a).length - setupOf(b).length);
      for (const recipe of error && mayRepair ? likely.slice(0, MOST_FORERUNNERS) : []) {
        if (!(await prober.run(recipe)).ok || !(await prober.run(one.recipe)).ok) continue;
        forerunner = recipe;
        return;
      }
    });
    if (error && this.signal.aborted) return "The check's time ran out before it was tried in a fresh trial.";
    if (!forerunner) return error ?? one;
    return this.confirm(
      { ...one, recipe: withForerunner(one.recipe, forerunner), effect: one.effect },
      explored,
      false,
    );
  }

  /** The tool, if this guess writes in a fresh trial, be it late. */
  async retry(recipe: Recipe, { start, readers }: Explored): Promise<Learnt | undefined> {
    let effect: Effect | undefined;
    const budget = { calls: MOST_CALLS, until: Number.POSITIVE_INFINITY };
    const work = async (prober: Prober): Promise<void> => {
      effect = await effectOf(recipe, readers, prober);
    };
    const lateMs = this.workspace.waits.settleMs.reduce((sum, ms) => sum + ms, 0);
    await this.probing("confirm", recipe.tool.name, start, budget, work, lateMs);
    return effect && { recipe, effect, usesApi: false, stoodAlone: true };
  }

  /** One trial that no check judges: its calls are guesses. */
  private async probing(
    control: string,
    scenario: string | undefined,
    start: Start,
    budget: Budget,
    work: (prober: Prober) => Promise<void>,
    patienceMs?: number,
  ): Promise<History> {
    const { writer, network, signal } = this;
    const { plan } = this.resolve(this.inputWith(start, [], []));
    const planned = plan.upstream?.routes ?? [];
    const routes = [...planned];
    const context = new RunContext({ ...plan, upstream: { ...plan.upstream, routes } }, this.workspace, this.starts);
    context.dialect = this.dialects.get(canonical(start)) ?? context.dialect;
    const label = { scenario, control };
    const row = writer.trial(label);
    const history = await runTrial(
      {
        label,
        workload: {
          sends: () => MOST_CALLS,
          start: async (trial) => {
            trial.writeFiles(Object.fromEntries(start.folders.map((folder) => [`${folder}/`, ""])));
            await trial.start();
          },
          async run(trial) {
            await work(new Prober(trial, budget, routes, planned, patienceMs)).catch((error) => {
              throw error instanceof OutOfBudget ? new Skipped("The budget ran out.") : error;
            });
            await trial.session.destroy();
          },
        },
      },
      {
        context,
        scratch: writer.scratch,
        baseline: learn({}, { isolated: true }),
        network,
        signal,
        sink: (event, json) => row.event(event.at, event.kind, json, event),
      },
    );
    if (history.serverInfo) this.dialects.set(canonical(start), context.dialect);
    row.end(history.ended ? "skipped" : "pass", history.ended?.reason);
    return history;
  }

  /** Shared with the trials of the learnt plan. */
  readonly starts: Slots = new Slots(CORES);

  /** What each start was found to speak, so that it is detected once. */
  readonly dialects = new Map<string, RunContext["dialect"]>();
}

/** It comes before all that the recipe needs. */
const withForerunner = (recipe: Recipe, forerunner: Recipe): Recipe => ({
  ...recipe,
  before: [forerunner, ...recipe.before],
});
