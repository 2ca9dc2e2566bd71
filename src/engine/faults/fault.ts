import type { FaultName, Scenario } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import type { Procedure } from "../trial/procedure.js";

/**
 * What a fault asks of the connection, in place of knowing its transport.
 * `process`: we started the server. `signals`: and can signal it. `pipes`: stdio. `http`: either HTTP transport.
 */
export type Ability = "pipes" | "process" | "signals" | "http" | "streamable-http";

/** One trial of a fault. */
export interface Case {
  variant?: string;
  /** `needed`: once for each scenario. `used`: the same, and in a survey without one. `unused`: once a run. */
  tool: "needed" | "used" | "unused";
}

export interface Fault extends Procedure {
  name: FaultName;
  /** What the target goes through, for the review and the reference page. */
  summary: string;
  needs?: readonly Ability[];
  /** Default: one case that needs a tool. */
  cases?: readonly Case[];
  /** When it runs without being named: on any data; on real data for read-only tools only; on scratch data only; never. */
  byDefault: "always" | "if-read-only" | "if-isolated" | "never";
  /**
   * `judged`: for a writing tool the verdict rests on the state, so it cannot pass unseen. `written`: the same,
   * and a read-only tool is skipped. `stored`: the same, and so is state that a restart forgets.
   * `seen`: the state is held against the controls where there is one to read.
   */
  state?: "seen" | "judged" | "written" | "stored";
  /** It makes several calls, so it needs the series controls. */
  several?: boolean;
  /** Whether it finds a bug depends on timing, so a clean trial proves little. */
  timing?: boolean;
  /** A crash or hang under it is a warning: no real client does this, or nothing says how to take it. */
  crashIsWarning?: boolean;
  /** Why it has nothing to act on in this scenario. */
  skip?(scenario: Scenario, baseline: Baseline): string | undefined;
}

export function defineFault(fault: Fault): Fault {
  return fault;
}

export function casesOf(fault: Fault): readonly Case[] {
  return fault.cases ?? [{ tool: "needed" }];
}
