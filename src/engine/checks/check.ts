import type { Violation } from "../model/finding.js";
import type { History } from "../model/history.js";
import type { Evidence } from "./evidence.js";

/** A pure function from a history to what is wrong in it. It judges and never acts. */
export interface Check<Input = Evidence, Found extends Violation<unknown> = Violation> {
  name: string;
  /** What it finds, for the reference page. */
  summary: string;
  /** The faults of which one must have run before a finding of this check can be called gone. Default: any trial. */
  shownBy?: readonly string[];
  /** A finding names its fault even where a control shows it too, because every trial ends the way that fault does. */
  namesFault?: boolean;
  /** Whether what it found may come of the content of an API's answer. */
  restsOnAnswers?(violation: Found, history: History): boolean;
  find(input: Input): Found[];
  /** Why the input could not have shown a violation; `undefined` if it could. Asked only where none was found. */
  untested?(input: Input): string | undefined;
}

export function defineCheck(check: Check): Check {
  return check;
}
