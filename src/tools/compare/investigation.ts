import type { Comparison } from "./comparison.js";
import { compareRuns } from "./runs.js";
import { compareTrials } from "./trials.js";

export const INVESTIGATION_COMPARISONS: readonly Comparison[] = [compareTrials, compareRuns];
