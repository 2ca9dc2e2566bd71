import { z } from "zod/v3";
import { REGRESSION_MISS, roundsFor } from "../../base/statistics.js";
import { faultNamed } from "../../faults/list.js";
import type { Finding } from "../../model/finding.js";
import { FAULT_NAMES, type FaultName, WIDTH } from "../../model/plan.js";
import { type PlanInput, planSchema, scenarioSchema } from "../../plan/schema.js";
import { type Baseline, baselineSchema } from "./baseline.js";

export const REGRESSION_FORMAT = "shakedown-regression";
export const REGRESSION_VERSION = 1;

const { target, limits, seed, evidence } = planSchema.shape;

export const regressionSchema = z
  .object({
    format: z.literal(REGRESSION_FORMAT),
    version: z.literal(REGRESSION_VERSION),
    summary: z.string().optional(),
    check: z.string().min(1),
    /** Tells this finding from others of the same check. Without it, any of them counts. */
    cause: z.string().optional(),
    fault: z.enum(FAULT_NAMES).optional(),
    variant: z.string().optional(),
    /** How many calls make the race, where fewer than usual do. */
    width: z.number().int().min(2).max(WIDTH).optional(),
    control: z.enum(["once", "twice", "series", "reversed"]).optional(),
    target,
    scenario: scenarioSchema.optional(),
    /** `repeat` is how many clean rounds it takes to call it fixed. */
    limits,
    seed,
    evidence,
    baseline: baselineSchema.optional(),
  })
  .strict();

export type Regression = z.infer<typeof regressionSchema>;

function repeatOf({ fault, rounds: { seen, of } }: Finding): number {
  const dependsOnChance = faultNamed(fault)?.timing || seen < of;
  return roundsFor({ failed: seen, of }, REGRESSION_MISS, dependsOnChance ? 10 : 3);
}

/** The one scenario, fault and check of a finding. `scenario` is as the plan's author wrote it. */
export function regressionOf(
  finding: Finding,
  plan: PlanInput,
  scenario: Regression["scenario"],
  source?: Baseline["source"],
): Regression {
  const { summary, check, cause, variant, rounds } = finding;
  return {
    format: REGRESSION_FORMAT,
    version: REGRESSION_VERSION,
    summary,
    check,
    cause,
    fault: finding.fault as FaultName | undefined,
    variant,
    control: finding.control as Regression["control"],
    target: plan.target,
    scenario,
    limits: { ...plan.limits, repeat: repeatOf(finding) },
    seed: plan.seed,
    evidence: plan.evidence,
    baseline: { failed: rounds.seen, of: rounds.of, source },
  };
}

export function planOf({ target, scenario, fault, limits, seed, evidence }: Regression): PlanInput {
  return { target, scenarios: scenario ? [scenario] : [], faults: fault ? [fault] : [], limits, seed, evidence };
}

/** A write that is cut short leaves a store empty one time and unreadable the next. */
const KIN = ["lost-write", "damaged-state"];

export function isSameFailure(
  wanted: Pick<Regression, "check" | "cause">,
  { check, cause }: Pick<Finding, "check" | "cause">,
): boolean {
  return (
    (check === wanted.check || (KIN.includes(check) && KIN.includes(wanted.check))) && (wanted.cause ?? cause) === cause
  );
}
