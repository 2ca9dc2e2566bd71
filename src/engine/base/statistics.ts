// What a sample of trials says about a failure that shows only sometimes.

/** In how many of the trials that came to a verdict the failure showed. */
export interface Sample {
  failed: number;
  of: number;
}

export interface Rate extends Sample {
  estimate: number;
  /** The 95% Wilson interval. */
  low: number;
  high: number;
}

export const MOST_TRIALS = 10_000;
/** A bug that is still there gets through a regression at most this often. */
export const REGRESSION_MISS = 0.01;
/** A round starts a server several times, so there are far fewer of them than of a command's trials. */
const MOST_ROUNDS = 200;
const Z = 1.959964;

const rounded = (share: number): number => Number(share.toPrecision(3));

export function rateOf({ failed, of }: Sample): Rate {
  const centre = (failed + (Z * Z) / 2) / (of + Z * Z);
  const half = (Z * Math.sqrt((failed * (of - failed)) / of + (Z * Z) / 4)) / (of + Z * Z);
  const [low, high] = [failed === 0 ? 0 : centre - half, failed === of ? 1 : centre + half];
  return { failed, of, estimate: rounded(failed / of), low: rounded(low), high: rounded(high) };
}

/**
 * How likely `clean` trials in a row would pass with the bug still there. It averages over every rate that the
 * baseline leaves possible (a uniform prior), so a small baseline promises less than its bare rate would.
 */
export function missChance({ failed, of }: Sample, clean: number): number {
  let chance = 1;
  for (let trial = 0; trial < clean; trial++) chance *= (of - failed + 1 + trial) / (of + 2 + trial);
  return rounded(chance);
}

/** The fewest clean trials, from three up, that a bug still there would get through at most `miss` of the time. */
export function trialsFor(baseline: Sample, miss: number): number {
  let [least, most] = [3, MOST_TRIALS];
  while (least < most) {
    const middle = Math.floor((least + most) / 2);
    if (missChance(baseline, middle) > miss) least = middle + 1;
    else most = middle;
  }
  return least;
}

/** The clean rounds that clear a server: `least`, or as many more as a failure that came and went calls for. */
export function roundsFor(baseline: Sample | undefined, miss: number, least: number): number {
  const isFlaky = baseline !== undefined && baseline.failed < baseline.of;
  return Math.max(least, isFlaky ? Math.min(trialsFor(baseline, miss), MOST_ROUNDS) : 0);
}

export function percent(share: number): string {
  if (share > 0 && share < 0.0001) return "under 0.01%";
  return `${Number((share * 100).toPrecision(share > 0.99 ? 3 : 2))}%`;
}

export function rateText({ failed, of, estimate, low, high }: Rate): string {
  return `Failed in ${failed} of ${of}: ${percent(estimate)} (95% confidence interval ${percent(low)} to ${percent(high)}).`;
}
