import type { Coverage } from "../model/coverage.js";
import type { History } from "../model/history.js";
import type { AssessedState } from "../oracle/assess.js";
import type { Baseline } from "../oracle/baseline.js";
import type { Controls } from "../oracle/inference/samples.js";

/** What a check is given. A check may name the fault in its finding, and never decides by that name. */
export interface Evidence {
  history: History;
  /** The same, with what `target.previous` said and did. */
  whole: History;
  baseline: Baseline;
  controls: Controls;
  /** The trial's readings, each held against the models. */
  states: readonly AssessedState[];
  coverage: Coverage;
  /** Whether a crash or hang that showed at this event is only a warning. */
  crashIsWarning(seq: number): boolean;
}
