import { count, quote } from "../base/quote.js";
import type { Assessment, Deviation, Situation } from "./assess.js";
import type { Baseline } from "./baseline.js";
import { amount, describeFeature, sameAmount } from "./features.js";
import { lastReply } from "./standing.js";

const signed = (value: number): string => `${value > 0 ? "+" : ""}${Math.round(value * 1e6) / 1e6}`;
const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, index) => from + index);

/** How a feature has changed after `applied` calls in the controls, or `undefined` where their order decides it. */
function expectedAt(
  applied: number,
  feature: string,
  { calls, inOrder }: Situation,
  baseline: Baseline,
): number | undefined {
  if (applied === 0) return 0;
  if (calls.length === 1) return amount(baseline.change, feature);
  const [plain, ...others] = baseline.series.map((steps) =>
    amount(steps[Math.min(applied, steps.length - 1)]?.change, feature),
  );
  return plain !== undefined && (inOrder || others.every((other) => sameAmount(other, plain))) ? plain : undefined;
}

function featuresFor({ calls }: Situation, baseline: Baseline): string[] {
  return [...(calls.length === 1 ? baseline.change.keys() : baseline.tracked)];
}

/** After a retry: a feature that has moved by exactly one more call's worth for each extra attempt. */
export function overshoot(situation: Situation, baseline: Baseline): Deviation | undefined {
  const { calls, by, retries, change } = situation;
  const applied = by.acknowledged.length + by.unknown.length;
  if (retries === 0 || applied === 0) return undefined;
  for (const feature of featuresFor(situation, baseline)) {
    const [due, previous] = [applied, applied - 1].map((made) => expectedAt(made, feature, situation, baseline));
    if (due === undefined || previous === undefined) continue;
    const seen = amount(change, feature);
    const steps = [due - previous, amount(baseline.again, feature)].filter((step) => !sameAmount(step, 0));
    // Where a second call undoes the first, an unanswered call that never happened looks the same.
    const legal = by.unknown.length > 0 && sameAmount(seen, previous);
    if (legal || !steps.some((step) => range(1, retries).some((extra) => sameAmount(seen, due + extra * step))))
      continue;
    return {
      expected: `The call and its retry take effect once: ${describeFeature(feature)} changes by ${signed(due)}.`,
      observed: `It changed by ${signed(seen)}, as if the call had been made again.`,
      calls: calls.filter((call) => call.attempts.length > 1),
    };
  }
  return undefined;
}

/** Assesses a state with no token in it, by how far the calls have moved its features. */
export function byAmounts(situation: Situation, baseline: Baseline): Assessment {
  const { calls, by, change, whole } = situation;
  const acknowledged = by.acknowledged.length;
  const legal = range(acknowledged, acknowledged + by.unknown.length);
  const due = (applied: number, feature: string): number | undefined =>
    expectedAt(applied, feature, situation, baseline);
  const features = featuresFor(situation, baseline).filter((feature) =>
    legal.every((applied) => due(applied, feature) !== undefined),
  );
  const isAt = (applied: number, feature: string): boolean =>
    sameAmount(amount(change, feature), due(applied, feature) ?? Number.NaN);
  const matches = (applied: number): boolean => features.every((feature) => isAt(applied, feature));

  if (features.length === 0) return whereOrderDecides(situation, baseline);
  if (legal.some(matches)) return {};
  const [refused] = by.refused;
  if (refused && range(acknowledged + 1, calls.length).some(matches)) {
    const observed = `The reply was ${quote(lastReply(refused))}, and the state changed as if the call had succeeded.`;
    return {
      appliedThoughRefused: {
        expected: "A call that is answered with an error changes nothing.",
        observed,
        calls: by.refused,
      },
    };
  }
  const fallsShort = (feature: string): boolean =>
    legal.every((applied) => {
      const wanted = due(applied, feature) ?? 0;
      return wanted !== 0 && amount(change, feature) * Math.sign(wanted) < Math.abs(wanted) - 1e-6;
    });
  // One call's controls are too few to rule out chance, so there it takes every feature.
  const short = calls.length > 1 || features.every(fallsShort) ? features.find(fallsShort) : undefined;
  if (short !== undefined) {
    const made = `${count(acknowledged, "call")} ${acknowledged === 1 ? "was" : "were"} acknowledged`;
    return {
      lost: {
        expected: `It changes by ${signed(due(acknowledged, short) ?? 0)}, as in the controls.`,
        observed: `${made}; ${describeFeature(short)} changed by ${signed(amount(change, short))}.`,
        calls: by.acknowledged,
      },
    };
  }
  const ahead = features.find((feature) => !isAt(acknowledged, feature)) ?? "";
  if (!features.every((feature) => range(acknowledged, calls.length).some((applied) => isAt(applied, feature)))) {
    return {
      unsure: `The state matches no control: ${describeFeature(ahead)} changed by ${signed(amount(change, ahead))}. Put {{token}} in the call.`,
    };
  }
  const behind = features.find((feature) => isAt(acknowledged, feature) && !isAt(acknowledged + 1, feature)) ?? "";
  const observed = `A call is half applied: ${describeFeature(ahead)} shows it, and ${describeFeature(behind)} does not.`;
  if (!whole)
    return { unsure: `${observed} The target may ignore that part of its files. Observe through a tool to find out.` };
  return { damaged: { expected: "Each call is applied whole, or not at all.", observed, calls } };
}

/** No feature is the same in every order, as where each call sets one value. Any value will do, but not none. */
function whereOrderDecides({ calls, by, change, inOrder }: Situation, baseline: Baseline): Assessment {
  const moved = [...baseline.change.keys()].filter((feature) =>
    baseline.series.every((steps) => steps.at(-1)?.change.has(feature)),
  );
  if (baseline.series.length === 0 || moved.length === 0 || (!inOrder && by.refused.length > 0)) {
    return { unsure: "The controls do not show what these calls should add up to. Put {{token}} in the call." };
  }
  if (by.acknowledged.length === 0 || moved.some((feature) => change.has(feature))) return {};
  return {
    lost: {
      expected: "The state holds one of the acknowledged writes.",
      observed: "It is as it was before any call.",
      calls,
    },
  };
}
