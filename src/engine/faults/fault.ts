import type { Fact } from "../model/coverage.js";
import type { FaultName, Plan, Scenario } from "../model/plan.js";
import type { Act } from "../oracle/acts.js";
import type { Baseline } from "../oracle/baseline.js";
import type { Workload } from "../trial/workload.js";

/**
 * What a fault asks of the connection, in place of knowing its transport.
 * `process`: we started the server. `signals`: and can signal it. `pipes`: stdio. `http`: either HTTP transport.
 * `scratch`: the plan is isolated. `previous`: it has a `target.previous`. `upstream`: its API is a stand-in.
 */
export type Ability =
  "pipes" | "process" | "signals" | "http" | "streamable-http" | "scratch" | "previous" | "upstream";

/** What one of a case's trials does in place of the fault's own `run`. */
export type CaseTrial = Pick<Workload, "run" | "start" | "tracing" | "reusesProcess">;

/** One way of carrying out a fault: by default, one trial. */
export interface Case {
  variant?: string;
  /**
   * `needed`: once for each scenario. `used`: the same, and in a survey without one. `unused`: once a run.
   * `alongside`: once for each scenario that has such calls.
   */
  tool: "needed" | "used" | "unused" | "alongside";
  /** Its trials, where the controls decide what there is to try. */
  trials?(baseline: Baseline): CaseTrial[];
  /** The most that `trials` gives on scratch data; with `alongside`, for each such call. Default 1. */
  mostTrials?: number;
  /** It sharpens the fault on scratch data. Where it has nothing to try, the fault is tested without it. */
  extra?: boolean;
  /** It aims at no step, so it may run beside the traced control. */
  early?: boolean;
  /** Whether a plan has this case at all, for this scenario or with none. One that it has not is no gap. Default: yes. */
  when?(plan: Plan, scenario: Scenario | undefined): boolean;
  /** Beside the fault's own. */
  requires?: readonly Fact[];
  /** What the target may be too quick for. Where this alone is missing after every aim, the case is skipped. */
  ifPossible?: Fact;
}

export interface Fault extends Workload {
  name: FaultName;
  /** What the target goes through, for the review and the reference page. */
  summary: string;
  needs?: readonly Ability[];
  /** Default: one case that needs a tool. */
  cases?: readonly Case[];
  /** When it runs without being named: on any data; on real data for read-only tools only; on scratch data only; never. */
  byDefault: "always" | "if-read-only" | "if-isolated" | "never";
  /** With `upstream` in the plan, it runs by default on any tool. */
  alwaysWithUpstream?: boolean;
  /** What the history must show for the trial to pass. `state` adds the readings. */
  requires: readonly Fact[];
  /**
   * `judged`: the state must be read, unless the tool is read-only. `written`: the same, and a read-only tool is
   * skipped. `stored`: the same, and so is state that a restart forgets. `seen`: the fault is about the protocol or
   * the process, and the state must be read only where there is a sign of a write.
   */
  state?: "seen" | "judged" | "written" | "stored";
  /** The target ends under it, so only state that outlasts a restart can be read. */
  endsProcess?: boolean;
  /** It makes several calls, so it needs the series controls. */
  several?: boolean;
  /** It aims at the call's steps, so it needs the traced control. */
  traced?: boolean;
  /** Whether it lands, and finds a bug, depends on timing: it may be aimed again, and a clean trial proves little. */
  timing?: boolean;
  /** It may wait out the whole limit for an answer, so it is started before the others. */
  waitsLong?: boolean;
  /** Its first act, where that is not the start of its workload. A crash or hang before it is judged as with no fault. */
  beginsWith?: Act;
  /** A crash or hang after its first act is a warning: no real client does this, or nothing says how to take it. */
  crashIsWarning?: boolean;
  /** Why it has nothing to act on in this scenario. */
  skip?(scenario: Scenario, baseline: Baseline, variant: string | undefined): string | undefined;
}

export function defineFault(fault: Fault): Fault {
  return fault;
}

export function casesOf(fault: Fault): readonly Case[] {
  return fault.cases ?? [{ tool: "needed" }];
}

export function caseOf(fault: Fault, variant: string | undefined): Case | undefined {
  return casesOf(fault).find((one) => one.variant === variant);
}

/** For `reusesProcess`: a retry that applies twice is a finding, which would have to be made again in a fresh process. */
export function unlessRetryRepeats({ repeats }: Baseline): boolean {
  return repeats === false;
}

/** Whether it is about calls that are in flight together. */
export function overlapsCalls({ requires }: Fault): boolean {
  return requires.some((fact) => fact.startsWith("overlapped"));
}

/** All that one trial of a fault must show. `baseline` is absent where it calls no tool. */
export function requiredFacts(fault: Fault, variant: string | undefined, baseline: Baseline | undefined): Fact[] {
  const own = [...fault.requires, ...(caseOf(fault, variant)?.requires ?? [])];
  const restsOnState = fault.state === "seen" ? baseline?.writes : fault.state && baseline && !baseline.readsOnly;
  const durable = baseline?.durability?.durable;
  if (!restsOnState || (fault.endsProcess && durable === false)) return own;
  return [...own, "state-read", ...(durable ? (["state-read-after-restart"] as const) : [])];
}
