import type { Baseline } from "../state/baseline.js";
import { named } from "../text/quote.js";
import { hint, type ToolInfo } from "../wire/protocol.js";
import type { Tally } from "./tally.js";

export type Seen = "yes" | "no" | "not tested";

/** What a tool says of itself, against what its trials showed. */
export interface ToolSummary {
  tool: string;
  claims: { readOnly: boolean; idempotent: boolean };
  seen: Record<"readOnly" | "idempotent" | "retrySafe" | "parallelSafe" | "survivesKill", Seen>;
}

interface Tested {
  scenario: string;
  baseline: Baseline;
  /** Whether there was a state to read. */
  observed: boolean;
}

const HARM = ["lost-write", "damaged-state", "crash", "hang"];

/** One no outweighs any number of yeses. */
const combined = (answers: readonly Seen[]): Seen =>
  answers.includes("no") ? "no" : answers.includes("yes") ? "yes" : "not tested";

export function summarizeTool(tool: ToolInfo, tests: readonly Tested[], tally: Tally): ToolSummary {
  const readOnly = hint(tool, "readOnlyHint");
  const each = (ask: (test: Tested) => Seen): Seen => combined(tests.filter(({ baseline }) => baseline.works).map(ask));
  const under = (faults: string[], harm: string[]): Seen =>
    each(({ scenario, observed }) =>
      combined(
        faults.map((fault) => {
          const outcome = tally.outcomeOf(scenario, fault);
          if (harm.some((check) => outcome?.checks.has(check))) return "no";
          return observed && outcome && outcome.passed.size > 0 && outcome.doubt?.verdict !== "inconclusive"
            ? "yes"
            : "not tested";
        }),
      ),
    );
  const writes = ({ baseline, scenario }: Tested): boolean =>
    readOnly
      ? (tally.outcomeOf(scenario, "twice")?.checks.has("false-annotation") ?? false)
      : baseline.by !== "nothing";
  return {
    tool: named(tool.name),
    claims: { readOnly, idempotent: hint(tool, "idempotentHint") },
    seen: {
      // An observer that shows no change by a tool that does not claim to be read-only may just be blind.
      readOnly: each((test) => (writes(test) ? "no" : readOnly && test.observed ? "yes" : "not tested")),
      idempotent: each(({ baseline }) =>
        baseline.repeats === undefined ? "not tested" : baseline.repeats ? "no" : "yes",
      ),
      retrySafe: under(["lost-reply", "stall", "stream-cut"], ["duplicate-effect", ...HARM]),
      parallelSafe: under(["race", "two-processes"], HARM),
      survivesKill: under(["kill"], ["lost-write", "damaged-state"]),
    },
  };
}
