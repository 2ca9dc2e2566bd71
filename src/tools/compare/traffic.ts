import type { Comparison } from "./comparison.js";

export const TRAFFIC_COMPARISONS: readonly Comparison[] = [];
