import type { TracingMethod } from "../model/step.js";
import type { Baseline } from "../oracle/baseline.js";
import type { Trial, TrialSetting } from "./trial.js";

/** No trial on real data reads the state more often than this, and none on scratch data four times as often. */
export const MAX_READINGS = 30;

/** What a trial may do depends on whose data it is. */
export interface Allowance {
  retries: number;
  isolated: boolean;
}

/** The calls of a trial, and what is done between them, from just after setup and the first reading. It acts and never judges. */
export interface Workload extends Pick<TrialSetting, "scratchHome" | "ignoreRequests"> {
  /** The first start, the setup and the first reading are those of `target.previous`. */
  startsPrevious?: boolean;
  /** The most times that one trial sends the scenario's call, retries included. The review counts on it. */
  sends(allowance: Allowance): number;
  /** The most sessions of one trial that make the setup calls. Default 1. */
  setups?: number;
  /** On scratch data, each setup call notes whether it wrote. */
  watchesSetup?: boolean;
  /** One trial for each of these, where what there is to try depends on the controls. */
  variants?(baseline: Baseline): string[];
  /** Makes the target's steps visible, so that it can be stopped at one. */
  tracing?: TracingMethod;
  /**
   * Whether it finds the same in a process that has already served calls. One that overlaps or interrupts its first
   * call does not: it must meet what a process sets up then.
   */
  reusesProcess?(baseline: Baseline): boolean;
  /** In place of the plain first start. */
  start?(trial: Trial): Promise<void>;
  run(trial: Trial, variant: string | undefined): Promise<void>;
}
