// What a plan's run says of itself beside its findings.

import { named } from "../base/quote.js";
import { type Plan, WIDTH } from "../model/plan.js";
import type { NotTested, StateSummary } from "../model/summary.js";
import { firstOfEachPart } from "../oracle/inference/models.js";
import { summarizeKills } from "../oracle/points.js";
import { observerOf } from "../plan/plan.js";
import type { Subject } from "./control-runner.js";
import { withheldFrom } from "./schedule.js";
import { gapOf, type Outcomes } from "./verdict.js";

const MOST_LISTED = 12;

/** The faults that tested nothing, grouped by scenario and reason; the inconclusive first. Then what the plan left out. */
export function notTestedIn(outcomes: Outcomes, plan: Plan): NotTested[] {
  const groups = new Map<string, Omit<NotTested, "what"> & { names: Set<string>; scenario?: string }>();
  for (const outcome of outcomes.where()) {
    const { scenario, fault, control } = outcome.label;
    const gap = gapOf(outcome);
    if (!gap) continue;
    const key = JSON.stringify([scenario, gap]);
    const group = groups.get(key) ?? { names: new Set(), scenario, ...gap };
    groups.set(key, group);
    group.names.add(fault ?? `the control '${control}'`);
  }
  const gaps = [...groups.values()]
    .map(({ names, scenario, verdict, reason }) => ({
      what: `${[...names].join(", ")}${scenario ? ` on ${named(scenario)}` : ""}`,
      verdict,
      reason,
    }))
    .sort((a, b) => a.verdict.localeCompare(b.verdict));
  const withheld = withheldFrom(plan).join(", ");
  const unobserved = plan.scenarios
    .flatMap((scenario) => (observerOf(plan, scenario) ? [] : named(scenario.name)))
    .join(", ");
  const leftOut = [
    withheld && { what: withheld, reason: "On real data they run only when named in faults." },
    unobserved && {
      what: `the state after ${unobserved}`,
      reason: "Nothing reads it. Add an observe, or if its data is in files, point it at {{dir}}.",
    },
  ];
  return [...gaps, ...leftOut.flatMap((entry): NotTested[] => (entry ? [{ ...entry, verdict: "skipped" }] : []))];
}

/** `shown` makes a part's name fit to be stored: it comes from the target's data. */
export function statesOf(subjects: readonly Subject[], shown: (part: string) => string): StateSummary[] {
  return subjects.flatMap(
    ({ scenario, killedAt, baseline: { models, ignored, durability, works, samples, points, api } }) => {
      const byPlan = (scenario?.observe?.ignore ?? []).map((part) => ({ part, reason: "The plan ignores it." }));
      const forgotten = (durability?.forgotten ?? []).map((part) => ({
        part,
        reason: "After a restart only: that forgets it.",
      }));
      const all = [
        ...byPlan,
        ...(api?.requests ?? [])
          .filter(({ endpoint }) => !api?.needs.some((need) => need.endpoint === endpoint))
          .map(({ endpoint }) => ({
            part: shown(endpoint),
            reason:
              'The call does not need it, so it was not made to fail. If it does, give it a route with "effect": "write".',
          })),
        ...forgotten.map(({ part, reason }) => ({ part: shown(part), reason })),
        ...ignored.map(({ part, reason }) => ({ part: shown(part), reason })),
      ];
      const distinct = firstOfEachPart(all);
      const inSeries = samples?.series[0]?.length ?? WIDTH;
      const more = Math.max(0, distinct.length - MOST_LISTED) + Math.max(0, models.length - MOST_LISTED);
      if (!scenario || !works || (models.length + distinct.length === 0 && !durability)) return [];
      return {
        scenario: scenario.name,
        durable: durability?.durable,
        models: models.slice(0, MOST_LISTED).map((one) => ({ ...one, part: shown(one.part) })),
        ignored: distinct.slice(0, MOST_LISTED),
        acknowledged: inSeries < WIDTH ? inSeries : undefined,
        kills: summarizeKills(killedAt, points),
        more: more || undefined,
      };
    },
  );
}
