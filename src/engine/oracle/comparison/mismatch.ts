import type { Extent } from "../../model/finding.js";
import type { Call } from "../../model/history.js";

/** One way in which a state differs from what the calls should have made. */
export interface Mismatch {
  kind: "lost" | "duplicated" | "damaged" | "appliedThoughRefused" | "anomaly";
  expected: string;
  observed: string;
  /** The calls whose frames show it. */
  calls: Call[];
  parts: string[];
  extent?: Extent;
  /** The evidence also allows that the parts are a log, a cache or bookkeeping, and nothing is wrong. */
  twoReadings?: boolean;
  /** Of two readings, the other is the likelier, and grave. No pass is earned until the plan says which. */
  blocksPass?: boolean;
}
