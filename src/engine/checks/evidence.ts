import type { EventOf, History } from "../model/history.js";
import type { Assessment } from "../oracle/assess.js";
import type { Baseline, Controls } from "../oracle/baseline.js";

/** What a check is given. */
export interface Evidence {
  history: History;
  baseline: Baseline;
  controls: Controls;
  /** The trial's readings, each held against the controls. */
  states: ReadonlyArray<{ state: EventOf<"state">; assessment: Assessment }>;
  /** A crash or hang here is a warning. */
  crashIsWarning: boolean;
}
