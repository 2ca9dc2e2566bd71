// How one amount moves with the calls, as the series show it.
import { amountIn, type Feature, sameAmount } from "../measure.js";
import type { Step } from "./samples.js";

export type Growth =
  /** `totals[k]` after any k calls. Past the end it goes on by `step`; without one it is not known. */
  | { by: "count"; totals: number[]; step?: number }
  /** Each call adds its own amount, by its number. */
  | { by: "call"; adds: Map<number, number> }
  /** The last call sets it. */
  | { by: "last"; sets: Map<number, number> };

export const steadyGrowth = (first: number, step: number): Growth => ({ by: "count", totals: [0, first], step });

/** What the amount has changed by after these calls, of which `last` was applied last. */
export function expectedAmount(growth: Growth, calls: readonly number[], last: number | undefined): number | undefined {
  if (calls.length === 0) return 0;
  if (growth.by === "last") return growth.sets.get(last ?? 0);
  if (growth.by === "call") {
    const known = calls.every((n) => growth.adds.has(n));
    return known ? calls.reduce((sum, n) => sum + (growth.adds.get(n) ?? 0), 0) : undefined;
  }
  const { totals, step } = growth;
  const beyond = calls.length - (totals.length - 1);
  if (beyond <= 0) return totals[calls.length];
  return step === undefined ? undefined : (totals.at(-1) ?? 0) + beyond * step;
}

/** Whether more calls make more of a difference, so that a lost one would show. */
export function accumulates(growth: Growth): boolean {
  if (growth.by !== "count") return growth.by === "call";
  return growth.step === undefined ? growth.totals.length > 2 : !sameAmount(growth.step, 0);
}

const alike = (values: readonly number[]): boolean => values.every((value) => sameAmount(value, values[0] ?? 0));

/** One value for each call, if every series that has the call gives it the same. */
function perCall(series: readonly Step[][], values: readonly number[][]): Map<number, number> | undefined {
  const found = new Map<number, number>();
  let confirmed = 0;
  for (const [which, steps] of series.entries()) {
    for (const [index, { calls }] of steps.entries()) {
      const [n = 0, value = 0] = [calls.at(-1)?.n, values[which]?.[index]];
      if (found.has(n) && !sameAmount(found.get(n) ?? 0, value)) return undefined;
      if (found.has(n) && !sameAmount(value, 0)) confirmed++;
      found.set(n, value);
    }
  }
  return confirmed > 0 ? found : undefined;
}

export interface Movement {
  growth: Growth;
  /** Calls that are alike moved it by one step or not at all: the series itself dropped some. */
  skips?: number[];
}

/** Absent where the amount follows no rule that two series confirm. `callsDiffer`: in more than their tokens. */
export function movementOf(feature: Feature, series: readonly Step[][], callsDiffer: boolean): Movement | undefined {
  const totals = series.map((steps) => steps.map(({ measure }) => amountIn(measure, feature)));
  const moves = totals.map((own) => own.map((total, index) => total - (own[index - 1] ?? 0)));
  const [plain = [], [first = 0, ...rest] = []] = [totals[0], moves[0]];
  const byCount = totals.every((own) => own.every((total, index) => sameAmount(total, plain[index] ?? total)));
  const later = moves.flatMap((own) => own.slice(1));
  // The first call may also make the record, with a starting value.
  if (byCount && rest.length > 0 && alike(later)) return { growth: steadyGrowth(first, rest[0] ?? 0) };

  const adds = callsDiffer ? perCall(series, moves) : undefined;
  if (adds) return { growth: { by: "call", adds } };
  const sets = callsDiffer ? perCall(series, totals) : undefined;
  if (sets) return { growth: { by: "last", sets } };

  const moved = rest.filter((move) => !sameAmount(move, 0));
  const skips = rest.flatMap((move, index) => (sameAmount(move, 0) ? index + 1 : []));
  const resumes = skips.length > 0 && rest.slice(skips[0]).some((move) => !sameAmount(move, 0));
  if (!callsDiffer && resumes && alike([first, ...moved])) return { growth: steadyGrowth(first, first), skips };
  const confirmed = series.length > 1 || rest.length === 0;
  return byCount && confirmed ? { growth: { by: "count", totals: [0, ...plain] } } : undefined;
}
