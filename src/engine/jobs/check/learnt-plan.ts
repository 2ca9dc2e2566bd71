// The plan that a check learns. It grows by a scenario as each tool is confirmed in a fresh trial.

import { isAdvice } from "../../base/user-error.js";
import { inParallel } from "../../base/wait.js";
import type { Learnt, Unlearnt } from "../../explore/explorer.js";
import { routesOf } from "../../explore/recipe.js";
import { byWorth, partnersOf, scenarioOf } from "../../explore/scenarios.js";
import type { Route } from "../../model/upstream.js";
import type { ScenarioInput } from "../../plan/schema.js";
import type { Resolved } from "../plan/kind.js";
import type { Explored, Learner } from "./learn.js";

const MOST_TOOLS = 200;
const MOST_RETRIED = 6;

export class LearntPlan {
  /** The tools that worked while exploring, the most telling first. */
  readonly candidates: Learnt[];
  readonly unlearnt: Unlearnt[];
  private readonly routes: Route[];
  private readonly scenarios = new Map<Learnt, ScenarioInput>();
  private readonly confirmations = new Map<Learnt, Promise<Learnt | string>>();

  constructor(
    private readonly learner: Learner,
    private readonly explored: Explored,
  ) {
    this.candidates = explored.learnt.toSorted(byWorth);
    const error = `A check takes the ${MOST_TOOLS} most telling tools. Add this scenario to its plan.`;
    this.unlearnt = [
      ...explored.unlearnt,
      ...this.candidates
        .splice(MOST_TOOLS)
        .flatMap(({ recipe, isContested }) => (isContested ? [] : { recipe, error })),
    ];
    this.routes = routesOf(...this.candidates.map(({ recipe }) => recipe));
  }

  /** Gives the tool as it works in a fresh trial. Otherwise it joins the unlearnt. */
  async admit(one: Learnt): Promise<Learnt | undefined> {
    const confirmed = await this.confirm(one);
    const later = this.candidates.slice(this.candidates.indexOf(one) + 1);
    const error =
      typeof confirmed === "string" ? confirmed : this.add(confirmed, await this.partners(confirmed, later));
    if (error === undefined) return confirmed as Learnt;
    if (!one.isContested) this.unlearnt.push({ recipe: one.recipe, error });
    return undefined;
  }

  /** The unlearnt tools that do work in a fresh trial. They are admitted. */
  async retryUnlearnt(width: number): Promise<Learnt[]> {
    const failed = this.explored.unlearnt.filter(({ worthRetrying }) => worthRetrying?.length).slice(0, MOST_RETRIED);
    const working = new Map<Unlearnt, Learnt>();
    await inParallel(failed, width, async (one) => {
      for (const recipe of one.worthRetrying ?? []) {
        const learnt = await this.learner.retry(recipe, this.explored);
        if (!learnt || this.add(learnt, []) !== undefined) continue;
        working.set(one, learnt);
        this.unlearnt.splice(this.unlearnt.indexOf(one), 1);
        return;
      }
    });
    return failed.flatMap((one) => working.get(one) ?? []);
  }

  /** With the scenarios of these admitted tools. */
  with(tools: readonly Learnt[]): Resolved {
    return this.resolve(tools.flatMap((one) => this.scenarios.get(one) ?? []));
  }

  private confirm(one: Learnt): Promise<Learnt | string> {
    const confirming = this.confirmations.get(one) ?? this.learner.confirm(one, this.explored);
    this.confirmations.set(one, confirming);
    return confirming;
  }

  /** The tools to race it with, as they work in a fresh trial. */
  private async partners(one: Learnt, later: readonly Learnt[]): Promise<Learnt[]> {
    const confirmed = await Promise.all(partnersOf(one, later).map((other) => this.confirm(other)));
    return confirmed.flatMap((other) => (typeof other === "string" ? [] : other));
  }

  /** Gives why a plan would refuse its scenario, if it would. */
  private add(one: Learnt, partners: readonly Learnt[]): string | undefined {
    try {
      const scenario = scenarioOf(one, partners);
      this.resolve([scenario]);
      this.scenarios.set(one, scenario);
      return undefined;
    } catch (error) {
      if (!isAdvice(error)) throw error;
      return error.message;
    }
  }

  private resolve(scenarios: readonly ScenarioInput[]): Resolved {
    return this.learner.resolve(this.learner.inputWith(this.explored.start, this.routes, scenarios));
  }
}
