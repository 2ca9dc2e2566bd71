// The one place that says what was tested. Verdicts, claims, `gone`, `verify`, `compare` and merged shards all ask here.

import type { TrialLabel, TrialVerdict } from "../../../store/trials.js";
import { caseOf, overlapsCalls } from "../faults/fault.js";
import { faultNamed } from "../faults/list.js";
import { type Finding, failsRun } from "../model/finding.js";
import type { Seen, StateSummary, TestVerdict } from "../model/summary.js";

/** Why a trial was not the test that it was meant to be. A trial without one has the coverage that it requires. */
export interface Untested {
  verdict: "skipped" | "inconclusive";
  reason: string;
}

export interface TrialResult {
  label: TrialLabel;
  verdict: TrialVerdict;
  untested?: Untested;
}

/** An error fails a trial whatever it covered. An accepted one must not hide that it tested nothing. */
export function trialVerdict(
  errors: ReadonlyArray<Pick<Finding, "accepted">>,
  untested: Untested | undefined,
): TrialVerdict {
  if (errors.some(({ accepted }) => accepted === undefined)) return "fail";
  return untested?.verdict ?? (errors.length > 0 ? "fail" : "pass");
}

/** A stored trial's result. `hadGap`: it failed, and besides lacked some of its coverage. */
export function resultOfRow(
  label: TrialLabel,
  verdict: TrialVerdict,
  reason: string = "",
  hadGap: boolean = false,
): TrialResult {
  if (verdict === "pass" || (verdict === "fail" && !hadGap)) return { label, verdict };
  return { label, verdict, untested: { verdict: verdict === "skipped" ? verdict : "inconclusive", reason } };
}

/** How the trials of one case of a fault, or of one control, went on one scenario. */
export interface Outcome {
  label: Omit<TrialLabel, "round">;
  /** One of them had all the coverage that it requires. */
  covered: boolean;
  /** The first that should have tested something and did not; failing that, the first that was skipped. */
  untested?: Untested;
  /** One of them ended as `inconclusive`, and not as a failure that explains it. */
  inconclusive: boolean;
}

/** Adds up trials. Its size depends on the plan, not on how often that is repeated. */
export class Outcomes {
  private readonly byCase = new Map<string, Outcome>();

  constructor(results: Iterable<TrialResult> = []) {
    for (const result of results) this.add(result);
  }

  add({ label: { scenario, fault, control, variant }, verdict, untested }: TrialResult): void {
    const key = JSON.stringify([scenario, fault, control, variant]);
    const outcome = this.byCase.get(key) ?? {
      label: { scenario, fault, control, variant },
      covered: false,
      inconclusive: false,
    };
    this.byCase.set(key, outcome);
    outcome.covered ||= !untested;
    outcome.inconclusive ||= verdict === "inconclusive";
    if (untested && outcome.untested?.verdict !== "inconclusive") outcome.untested = untested;
  }

  /** Takes back some trials, such as those of a scenario that is no longer in the plan. */
  forget(test: (outcome: Outcome) => boolean): void {
    for (const [key, outcome] of this.byCase) if (test(outcome)) this.byCase.delete(key);
  }

  where(test: (label: Outcome["label"]) => boolean = () => true): Outcome[] {
    return [...this.byCase.values()].filter(({ label }) => test(label));
  }
}

/**
 * A trial that missed and was aimed again with success is no gap. Neither is one that was skipped in some rounds, or
 * that only sharpens its fault.
 */
export function gapOf({ label, covered, untested }: Outcome): Untested | undefined {
  const fault = faultNamed(label.fault);
  return (covered || (fault && caseOf(fault, label.variant)?.extra)) && untested?.verdict === "skipped"
    ? undefined
    : untested;
}

/** Whether these cases were put to the test: one at least was covered, and none that should have been was not. */
export function wasTested(outcomes: readonly Outcome[]): boolean {
  return (
    outcomes.some(({ covered }) => covered) && outcomes.every(({ untested }) => untested?.verdict !== "inconclusive")
  );
}

/**
 * Whether a failure that these cases did not show is gone: every one of them landed, on a state that could still have
 * shown it. No race loses a write once only the newest is kept, and no exit does once nothing is stored.
 */
export function isGone(check: string, outcomes: readonly Outcome[], state: StateSummary | undefined): boolean {
  if (!wasTested(outcomes) || outcomes.some(gapOf)) return false;
  if (check !== "lost-write" || !state) return true;
  const faults = outcomes.flatMap(({ label }) => faultNamed(label.fault) ?? []);
  const overlaps = faults.some(overlapsCalls);
  const addsUp = state.models.some(({ model }) => model !== "register");
  return (addsUp || !overlaps) && (state.durable !== false || !faults.some(({ endsProcess }) => endsProcess));
}

/** `no` needs only to have been seen. `yes` must have been put to the test, and in a way that could have shown a no. */
export function claimOf(outcomes: readonly Outcome[], broken: boolean, couldShow: boolean): Seen {
  return broken ? "no" : couldShow && wasTested(outcomes) ? "yes" : "not tested";
}

export interface RunFacts {
  outcomes: Outcomes;
  findings: ReadonlyArray<Pick<Finding, "level" | "accepted">>;
  /** It ended before all its trials had run. */
  stopped?: boolean;
  /** It is one shard, whose faults may all be skipped where another shard's are not. */
  partial?: boolean;
}

export function runVerdict({ outcomes, findings, stopped, partial }: RunFacts): {
  verdict: TestVerdict;
  reason?: string;
} {
  const all = outcomes.where();
  const faults = outcomes.where(({ fault }) => fault !== undefined);
  const gap = all.find(({ inconclusive }) => inconclusive);
  if (findings.some(failsRun)) return { verdict: "fail", reason: gap?.untested?.reason };
  if (gap || stopped || !all.some(({ covered }) => covered))
    return { verdict: "inconclusive", reason: gap?.untested?.reason };
  const [skipped] = faults;
  if (!skipped || partial || faults.some(({ covered }) => covered)) return { verdict: "pass" };
  return {
    verdict: "inconclusive",
    reason: `No fault was tested: each was skipped, and only the controls ran. ${skipped.label.fault}: ${skipped.untested?.reason}`,
  };
}
