import type { Trial, TrialSetting } from "./trial.js";

/** No trial reads the state more often than this. The review counts on it. */
export const MAX_READINGS = 30;

/** The steps of a fault or a control, from just after setup and the first reading. It acts and never judges. */
export interface Procedure extends Pick<TrialSetting, "scratchHome" | "ignoreRequests"> {
  /** The most times that one trial sends the scenario's call, retries included. The review counts on it. */
  sends(retries: number): number;
  run(trial: Trial, variant: string | undefined): Promise<void>;
}
