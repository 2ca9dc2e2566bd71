// A run as its reader sees it. `--json` prints this, so fields are only ever added.
import type { RunRow } from "../../store/runs.js";
import type { JsonObject } from "../engine/base/json.js";
import type { Rate } from "../engine/base/statistics.js";
import type { Finding } from "../engine/model/finding.js";
import type { CheckSummary, ExploredTool, NotTested, StateSummary, ToolSummary } from "../engine/model/summary.js";

export type ShownFinding = Pick<Finding, "id" | "check" | "level" | "scenario" | "fault" | "summary" | "accepted"> &
  Partial<
    Pick<Finding, "variant" | "expected" | "observed" | "basis" | "fix" | "fingerprint" | "trials" | "extent" | "parts">
  > & {
    /** Where more than one showed it: every fault that did. */
    faults?: string[];
    /** The other findings with this cause. In a check's result they are listed only here. */
    also?: Array<Pick<Finding, "id" | "level" | "check" | "scenario" | "fault">>;
    /** The finding in whose `also` this one is. */
    sameAs?: string;
    rate?: string;
    flaky?: boolean;
  };

export interface Result extends Partial<Omit<CheckSummary, "endsBy">> {
  /** Of a check: what it made of each tool. A host gets only the first that were not exercised. */
  explored?: ExploredTool[];
  /** Of a check, at the command line: the plan that it learnt. */
  plan?: JsonObject;
  run: string;
  kind: string;
  digest: string;
  target: string;
  status: RunRow["status"];
  /** Absent while it runs. */
  verdict?: string;
  reason?: string;
  trials: Record<"pass" | "fail" | "inconclusive" | "skipped", number>;
  errors: number;
  warnings: number;
  findings: ShownFinding[];
  notTested: NotTested[];
  tools: ToolSummary[];
  /** For each scenario: the models that its state was held to, and what was ignored. */
  states?: StateSummary[];
  /** Accepted findings that no longer show. */
  gone: string[];
  server?: string;
  protocol?: string;
  transport?: string;
  /** The regression that was run. */
  file?: string;
  /** For a command: how often its failure showed. */
  rate?: Rate;
  /** For a search: the finding or file that it began from. */
  from?: string;
  /** The call started nothing: this run was already under way. */
  joined?: true;
  /** Lines under the verdict. */
  details?: string[];
  ms: number;
  evidence?: string;
  /** What was left out to keep the reply small, and how to get it. */
  cut?: string;
  next?: string;
}
