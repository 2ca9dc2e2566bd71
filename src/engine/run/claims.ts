import { named } from "../base/quote.js";
import { hint, type ToolInfo } from "../model/mcp.js";
import type { Seen, ToolSummary } from "../model/summary.js";
import type { Baseline } from "../oracle/baseline.js";
import { difference } from "../oracle/features.js";
import type { Tally } from "./tally.js";

interface Tested {
  scenario: string;
  baseline: Baseline;
  /** Whether there was a state to read. */
  observed: boolean;
}

const HARM = ["lost-write", "damaged-state", "crash", "hang"];

/** One no outweighs any number of yeses. */
export const combined = (answers: readonly Seen[]): Seen =>
  answers.includes("no") ? "no" : answers.includes("yes") ? "yes" : "not tested";

/** Where each call replaces the one before, a lost update looks like any other, so a clean race shows nothing. */
function accumulates({ by, series: [steps = []] }: Baseline): boolean {
  const [first, last] = [steps[1], steps.at(-1)];
  if (!first || !last) return false;
  return by === "token" ? last.present.size > 1 : difference(first.change, last.change).size > 0;
}

export function summarizeTool(tool: ToolInfo, tests: readonly Tested[], tally: Tally): ToolSummary {
  const readOnly = hint(tool, "readOnlyHint");
  const each = (ask: (test: Tested) => Seen): Seen => combined(tests.filter(({ baseline }) => baseline.works).map(ask));
  const under = (faults: string[], harm: string[], couldShow: (test: Tested) => boolean = () => true): Seen =>
    each((test) =>
      combined(
        faults.map((fault) => {
          const outcome = tally.outcomeOf(test.scenario, fault);
          if (harm.some((check) => outcome?.checks.has(check))) return "no";
          return test.observed &&
            couldShow(test) &&
            outcome &&
            outcome.passed.size > 0 &&
            outcome.doubt?.verdict !== "inconclusive"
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
      idempotent: each((test) => {
        const { repeats, by } = test.baseline;
        if (repeats || (readOnly && writes(test) && by === "nothing")) return "no";
        return repeats === false && (readOnly || writes(test)) ? "yes" : "not tested";
      }),
      retrySafe: under(["lost-reply", "stall", "stream-cut"], ["duplicate-effect", ...HARM]),
      parallelSafe: under(["race", "two-processes"], HARM, ({ baseline }) => readOnly || accumulates(baseline)),
      survivesKill: under(["kill"], ["lost-write", "damaged-state"]),
    },
  };
}
