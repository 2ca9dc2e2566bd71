import { z } from "zod/v3";
import { REGRESSION_MISS, roundsFor } from "../../base/statistics.js";
import { faultNamed } from "../../faults/list.js";
import type { Finding } from "../../model/finding.js";
import { CONTROL_NAMES, FAULT_NAMES, type FaultName, MODEL_NAMES, WIDTH } from "../../model/plan.js";
import type { StateSummary } from "../../model/summary.js";
import { isPerCall } from "../../plan/placeholders.js";
import { type PlanInput, planSchema, scenarioSchema } from "../../plan/schema.js";
import { type Baseline, baselineSchema } from "./baseline.js";

export const REGRESSION_FORMAT = "shakedown-regression";
/** Version 2 adds `kept`, `point`, `upstream` and `confine`. A regression that has no use for them is still written as version 1. */
export const REGRESSION_VERSION = 2;

const { target, upstream, confine, limits, seed, evidence } = planSchema.shape;

/** What the state did when the failure was found. A change that gives any of it up is no fix. */
const keptSchema = z
  .object({
    models: z.array(
      z.object({ part: z.string(), model: z.enum(MODEL_NAMES), keeps: z.number().int().min(1).optional() }).strict(),
    ),
    durable: z.boolean().optional(),
    /** How many calls of the series were acknowledged, if not all. */
    acknowledged: z.number().int().min(0).optional(),
  })
  .strict();

export const regressionSchema = z
  .object({
    format: z.literal(REGRESSION_FORMAT),
    version: z.union([z.literal(1), z.literal(REGRESSION_VERSION)]),
    summary: z.string().optional(),
    check: z.string().min(1),
    /** Tells this finding from others of the same check. Without it, any of them counts. */
    cause: z.string().optional(),
    fault: z.enum(FAULT_NAMES).optional(),
    variant: z.string().optional(),
    /** Where the target was stopped, which makes the failure exact. A fix moves the steps, so every point is tried again. */
    point: z.string().optional(),
    /** How many calls make the race, where fewer than usual do. */
    width: z.number().int().min(2).max(WIDTH).optional(),
    control: z.enum(CONTROL_NAMES).optional(),
    kept: keptSchema.optional(),
    target,
    upstream,
    confine,
    scenario: scenarioSchema.optional(),
    /** `repeat` is how many clean rounds it takes to call it fixed. */
    limits,
    seed,
    evidence,
    baseline: baselineSchema.optional(),
  })
  .strict();

export type Regression = z.infer<typeof regressionSchema>;

function repeatOf({ fault, point, rounds: { seen, of } }: Finding): number {
  const dependsOnChance = (faultNamed(fault)?.timing && !point) || seen < of;
  return roundsFor({ failed: seen, of }, REGRESSION_MISS, dependsOnChance ? 10 : 3);
}

/** What a regression of this finding keeps of the state's summary. */
export function keptOf(
  finding: Finding,
  scenario: Regression["scenario"],
  state: StateSummary | undefined,
): Regression["kept"] {
  if (!state || !scenario || finding.fingerprint.split(":")[2] === "*") return undefined;
  // Where every call is the same call, the fix for a repeat is that they no longer add up.
  const callsAreOne = !isPerCall(scenario.call) && finding.check === "duplicate-effect";
  const models = callsAreOne ? [] : state.models;
  return models.length > 0 || state.durable
    ? { models, durable: state.durable || undefined, acknowledged: state.acknowledged }
    : undefined;
}

/** The one scenario, fault and check of a finding. `scenario` is as the plan's author wrote it. */
export function regressionOf(
  finding: Finding,
  plan: PlanInput,
  scenario: Regression["scenario"],
  source: Baseline["source"],
  kept: Regression["kept"],
): Regression {
  const { summary, check, cause, variant, point, rounds } = finding;
  return {
    format: REGRESSION_FORMAT,
    version: kept || point || plan.upstream || plan.confine ? REGRESSION_VERSION : 1,
    summary,
    check,
    cause,
    fault: finding.fault as FaultName | undefined,
    variant,
    point,
    control: finding.control as Regression["control"],
    kept,
    target: plan.target,
    upstream: plan.upstream,
    confine: plan.confine,
    scenario,
    limits: { ...plan.limits, repeat: repeatOf(finding) },
    seed: plan.seed,
    evidence: plan.evidence,
    baseline: { failed: rounds.seen, of: rounds.of, source },
  };
}

export function planOf({ target, upstream, confine, scenario, fault, limits, seed, evidence }: Regression): PlanInput {
  return {
    target,
    upstream,
    confine,
    scenarios: scenario ? [scenario] : [],
    faults: fault ? [fault] : [],
    limits,
    seed,
    evidence,
  };
}
