import type { EventOf, History } from "../model/history.js";
import type { Assessment } from "../oracle/assess.js";
import type { Baseline, Controls } from "../oracle/baseline.js";

export type Level = "error" | "warning";

/** What one history shows of one cause. Sightings of the same cause become one finding. */
export interface Violation {
  level: Level;
  /** Tells this cause from others of the same check. It goes into the fingerprint, so it must not vary by run. */
  cause: string;
  /** `target`: the cause lies in the server as a whole, whichever scenario shows it. */
  scope?: "target";
  summary: string;
  expected: string;
  observed: string;
  /** What it rests on. Begins with "Specification", "The tool's promise", "The plan" or "Practice". */
  basis: string;
  fix: string;
  /** The numbers of the events that prove it. */
  events: number[];
}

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

/** A pure function from a history to what is wrong in it. It judges and never acts. */
export interface Check<Name extends string = string> {
  name: Name;
  /** What it finds, for the reference page. */
  summary: string;
  /** The faults of which one must have run before a finding of this check can be called gone. Default: any trial. */
  shownBy?: readonly string[];
  /** A finding names its fault even where a control shows it too, because every trial ends the way that fault does. */
  namesFault?: boolean;
  find(evidence: Evidence): Violation[];
}

export function defineCheck<const Name extends string>(check: Check<Name>): Check<Name> {
  return check;
}
