import { named } from "../base/quote.js";
import { UNCLEAR } from "../model/finding.js";
import { hint, type ToolInfo } from "../model/mcp.js";
import type { FaultName } from "../model/plan.js";
import type { Seen, ToolSummary } from "../model/summary.js";
import type { Baseline } from "../oracle/baseline.js";
import { accumulates } from "../oracle/inference/growth.js";
import type { Tally } from "./tally.js";
import { claimOf, gapOf, type Outcome } from "./verdict.js";

export interface Tested {
  scenario: string;
  baseline: Baseline;
}

const HARM = ["lost-write", "damaged-state", "crash", "hang"];

/** The claims that faults put to the test, with the checks that break each. */
export const CLAIMS = {
  retrySafe: { faults: ["lost-reply", "stall", "stream-cut"], checks: ["duplicate-effect", ...HARM] },
  parallelSafe: {
    faults: ["race", "two-processes"],
    checks: ["refuses-overlap", "race-anomaly", "crossed-reply", ...HARM],
  },
  survivesKill: { faults: ["kill"], checks: ["lost-write", "damaged-state"] },
} satisfies Record<string, { faults: FaultName[]; checks: string[] }>;

/** Where each call replaces the one before, a lost update looks like any other, so a clean race shows nothing. */
function showsLostUpdates({ tokens, amounts, samples }: Baseline): boolean {
  const inSeries = samples?.series[0]?.length ?? 0;
  const adding = amounts.filter(({ role, growth }) => role !== "unclear" && accumulates(growth));
  return inSeries > 1 && (tokens.some(({ keeps }) => keeps > 1) || adding.length > 0);
}

export function summarizeTool(tool: ToolInfo, all: readonly Tested[], tally: Tally): ToolSummary {
  const readOnly = hint(tool, "readOnlyHint");
  const tests = all.filter(({ baseline }) => baseline.works);
  const outcomesOf = (names: readonly string[], of: readonly Tested[] = all): Outcome[] =>
    tally.outcomes.where(
      ({ scenario, fault, control }) =>
        of.some((test) => test.scenario === scenario) && names.includes(fault ?? control ?? ""),
    );
  const causes = (names: readonly string[], checks: readonly string[]): string[] =>
    all
      .flatMap(({ scenario }) => names.flatMap((name) => tally.seenIn(scenario, name)))
      .flatMap(({ check, cause }) => (checks.includes(check) ? cause : []));

  const wrote = readOnly
    ? causes(["twice"], ["false-annotation"]).length > 0
    : tests.some(({ baseline }) => baseline.visible || baseline.changedFiles.length > 0);
  // That a read-only tool leaves the state alone is a finding in itself, where there was a state to read.
  const isWatched = ({ baseline }: Tested): boolean =>
    readOnly ? !wrote && baseline.samples !== undefined : baseline.visible;
  const under = (claim: keyof typeof CLAIMS, couldShow: (test: Tested, own: Outcome[]) => boolean): Seen => {
    const { faults, checks } = CLAIMS[claim];
    // A race may hold a call while its own retry runs.
    const seen = [...causes(faults, checks), ...(claim === "retrySafe" ? causes(["race"], ["duplicate-effect"]) : [])];
    const shown = tests.some((test) => {
      const own = outcomesOf(faults, [test]);
      return isWatched(test) && own.some(({ covered }) => covered) && couldShow(test, own);
    });
    // What has two readings is no "no", and stands in the way of a "yes".
    return claimOf(
      outcomesOf(faults),
      seen.some((cause) => !cause.endsWith(UNCLEAR)),
      shown && seen.length === 0,
    );
  };
  const repeats = tests.some(({ baseline }) => baseline.repeats);
  const twice = outcomesOf(["twice"]);
  return {
    tool: named(tool.name),
    claims: { readOnly, idempotent: hint(tool, "idempotentHint") },
    seen: {
      // An observer that shows no change by a tool that does not claim to be read-only may just be blind.
      readOnly: claimOf(twice, wrote, readOnly && tests.some(isWatched)),
      idempotent: claimOf(
        twice,
        repeats,
        tests.length > 0 && tests.every((test) => isWatched(test) && (readOnly || test.baseline.repeats === false)),
      ),
      retrySafe: under("retrySafe", () => !repeats),
      parallelSafe: under("parallelSafe", ({ baseline }) => readOnly || showsLostUpdates(baseline)),
      survivesKill: under(
        "survivesKill",
        ({ baseline }, own) => !own.some(gapOf) && baseline.durability?.forgotten.length === 0,
      ),
    },
  };
}
