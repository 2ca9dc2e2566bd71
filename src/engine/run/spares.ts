import type { Scenario } from "../model/plan.js";
import { CORES } from "../trial/run-context.js";
import type { Handover, Spare } from "../trial/spare.js";

/** An idle process holds its memory, so past this many the oldest is ended. */
const MOST_IDLE: number = 3 * CORES;

/** The processes that wait for a trial. Each serves one scenario only: another's setup may have changed it. */
export class Spares {
  /** The oldest first. */
  private readonly idle = new Map<Spare, Scenario | undefined>();

  /** For one trial: a process to begin with, if any is idle, and a place for the one that it leaves. */
  handover(scenario: Scenario | undefined): Handover {
    const taken = this.find(scenario);
    if (taken) this.idle.delete(taken);
    return {
      taken,
      keep: (left) => this.end([...this.idle.set(left, scenario).keys()].slice(0, -MOST_IDLE)),
    };
  }

  find(scenario: Scenario | undefined): Spare | undefined {
    return this.of(scenario).find(({ isDisturbed }) => !isDisturbed);
  }

  releaseThoseOf(scenario: Scenario | undefined): Promise<void> {
    return this.end(this.of(scenario));
  }

  release(): Promise<void> {
    return this.end([...this.idle.keys()]);
  }

  private of(scenario: Scenario | undefined): Spare[] {
    return [...this.idle].flatMap(([spare, own]) => (own === scenario ? spare : []));
  }

  private async end(spares: readonly Spare[]): Promise<void> {
    for (const spare of spares) this.idle.delete(spare);
    await Promise.all(spares.map((spare) => spare.release()));
  }
}
