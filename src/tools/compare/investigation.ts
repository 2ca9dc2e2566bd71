import type { Comparison } from "./comparison.js";

export const INVESTIGATION_COMPARISONS: readonly Comparison[] = [];
