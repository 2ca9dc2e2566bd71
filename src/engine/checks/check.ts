import type { Violation } from "../model/finding.js";
import type { Evidence } from "./evidence.js";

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
