// What a run says of itself beside its trials and findings. The store keeps it, so fields are only ever added.
import type { JsonObject } from "../base/json.js";
import type { Rate } from "../base/statistics.js";
import type { PartModel } from "./plan.js";

/** Of a plan or a command. */
export type TestVerdict = "pass" | "fail" | "inconclusive";
export type RegressionVerdict = "reproduced" | "not-reproduced" | "inconclusive";
export type MinimizeVerdict = "minimized" | "inconclusive";
export type BisectVerdict = "found" | "inconclusive";
export type RunVerdict = TestVerdict | RegressionVerdict | MinimizeVerdict | BisectVerdict;

/** Something that a run did not test, and why. */
export interface NotTested {
  what: string;
  verdict: "skipped" | "inconclusive";
  reason: string;
}

export type Seen = "yes" | "no" | "not tested";

/** What a tool says of itself, against what its trials showed. */
export interface ToolSummary {
  tool: string;
  claims: { readOnly: boolean; idempotent: boolean };
  seen: Record<"readOnly" | "idempotent" | "retrySafe" | "parallelSafe" | "survivesKill", Seen>;
}

/** How one scenario's state was judged. */
export interface StateSummary {
  scenario: string;
  /** Absent where no restart was tried. */
  durable?: boolean;
  /** Empty where too few controls ran to tell one model from another. */
  models: PartModel[];
  /** What changes with a call and was not held to a model. */
  ignored: Array<{ part: string; reason: string }>;
  /** Where the series was refused at some point: how many of its calls were acknowledged. */
  acknowledged?: number;
  /** Where `kill` was aimed inside the call: by what means, and for steps, at how many of the points between them. */
  kills?: { by: "preload" | "strace" | "timing"; tried: number; of?: number };
  /** How many further parts the two lists leave out. */
  more?: number;
}

interface PlanSummary {
  states: StateSummary[];
  notTested: NotTested[];
  /** The tools that a scenario calls. */
  tools: ToolSummary[];
  /** The fingerprints of accepted findings that no longer show. */
  gone: string[];
  /** The target's name and version, as it gives them. */
  server: string;
  protocol: string;
  transport: string;
  /** This run is part `index` (from 1) of `of`. */
  shard: { index: number; of: number };
}

/** What a check made of one tool. `planned`: it has a scenario, which no fault has tested. */
export interface ExploredTool {
  tool: string;
  status: "tested" | "planned" | "not-exercised";
  writes?: boolean;
  /** Of one that was not exercised: its last error, and a scenario to complete. */
  error?: string;
  scenario?: JsonObject;
}

export interface CheckSummary {
  toolCount: { tested: number; of: number };
  /** Of the plan that it learnt. */
  planDigest: string;
  /** That plan is made from the tool list alone, and has not been run. */
  drafted: true;
  /** When its budget ends, in milliseconds since 1970. */
  endsBy: number;
}

interface CommandSummary {
  /** How often the failure showed. */
  rate: Rate;
  /** The git commit that was tested. */
  revision: string;
}

interface RegressionSummary {
  /** The regression that was run, from the project root. */
  file: string;
  /** What differs from the code of its baseline. `changed` is absent where the two cannot be compared. */
  source: { changed?: boolean; files: string[] };
  /** How likely the bug, were it still there, would have got through every round. */
  missChance: number;
}

interface MinimizeSummary {
  /** The finding or file that the search began from. */
  from: string;
  /** What is left of the case, or `cut` where that is too large for a reply. */
  minimized: JsonObject;
  /** False where the budget ran out first. */
  complete: boolean;
  candidates: number;
  /** In bytes. */
  size: { before: number; after: number };
  /** How often the smallest case failed when it was confirmed. */
  rate: Rate;
}

interface BisectSummary {
  /** The finding or file that the search began from. */
  from: string;
  firstBad: string;
  lastGood: string;
  /** The title of the first bad commit. */
  subject: string;
  /** Where untestable revisions leave more than one suspect. `commits` holds the first of them. */
  range: { good: string; bad: string; count: number; commits: string[] };
  /** How many revisions were tried, and which could not be tested. */
  tested: number;
  skipped: string[];
}

/** Every field may be absent: a run is read while it runs, and each kind of job fills in only its own. */
export interface RunSummary
  extends Partial<PlanSummary & CheckSummary & CommandSummary & RegressionSummary & MinimizeSummary & BisectSummary> {
  /** How many trials there will be, as far as that is known. */
  total?: number;
  /** In place of the title that it began with: the name that the server gives itself. */
  target?: string;
  /** Why the verdict is what it is, where findings do not say. */
  reason?: string;
  /** Lines under the verdict. */
  details?: string[];
}
