// What speaks against a scenario that a check has guessed, and not against the server.
import type { TrialLabel } from "../../../../store/trials.js";
import { expectation } from "../../checks/expectation.js";
import { failedButApplied } from "../../checks/failed-but-applied.js";
import { lostWrite } from "../../checks/lost-write.js";
import type { Learnt } from "../../explore/explorer.js";
import { scenarioNameOf } from "../../explore/scenarios.js";
import { UNCLEAR } from "../../model/finding.js";
import type { Judgement } from "../../run/judge.js";
import type { Tally } from "../../run/tally.js";
import type { Outcome } from "../../run/verdict.js";
import { hasErrorOn } from "./conclusion.js";
import { isLabelOfData } from "./priorities.js";

/** That a guessed call fails with no fault is no finding. */
export function asGuess({ control }: TrialLabel, judgement: Judgement): Judgement {
  const ofGuess = judgement.violations.filter(({ check }) => [expectation, failedButApplied].includes(check));
  if (!control || !ofGuess[0]) return judgement;
  return {
    violations: judgement.violations.filter((one) => !ofGuess.includes(one)),
    untested: { verdict: "inconclusive", reason: ofGuess[0].violation.observed },
  };
}

/** A scenario that left a gap for which the server is not to blame. */
export interface FailedGuess {
  reason: string;
  /** Where the scenario stays in the plan: the only trials that do not count. */
  gaps?: Outcome[];
}

/**
 * The tools whose scenario proved unfit: its call failed, or no fault of data could be judged on it. So is one with a gap
 * whose calls cannot be told apart, where another tool's writes were judged in full. Which other faults are run depends
 * on the clock, so they never change the plan.
 */
export function failedGuesses(
  tools: readonly Learnt[],
  tally: Tally,
  anyFaultCounts: boolean,
): Map<Learnt, FailedGuess> {
  const outcomesOf = (one: Learnt): Outcome[] =>
    tally.outcomes.where(({ scenario }) => scenario === scenarioNameOf(one));
  const gapsOf = (one: Learnt): Outcome[] => outcomesOf(one).filter(({ inconclusive }) => inconclusive);
  const comesFirst = ({ label }: Outcome, one: Learnt): boolean =>
    anyFaultCounts || (label.fault ? isLabelOfData(label, one) : label.control !== "serial");
  const isJudged = (one: Learnt): boolean =>
    outcomesOf(one).some((outcome) => outcome.covered && outcome.label.fault && comesFirst(outcome, one));
  const hasEarlyGap = (one: Learnt): boolean => gapsOf(one).some((gap) => comesFirst(gap, one));
  const mayLoseData = (one: Learnt): boolean =>
    tally.findings.some(
      ({ scenario, check, cause }) =>
        scenario === scenarioNameOf(one) && (check === lostWrite.name || cause?.endsWith(UNCLEAR)),
    );
  const hasWholeWriter = tools.some((one) => one.effect && isJudged(one) && !hasEarlyGap(one));
  const failed = new Map<Learnt, FailedGuess>();
  for (const one of tools) {
    const gaps = gapsOf(one);
    const reason = gaps[0]?.untested?.reason;
    if (!reason || hasErrorOn(scenarioNameOf(one), tally)) continue;
    const isVague = hasWholeWriter && (one.isContested || !one.effect?.showsToken) && !mayLoseData(one);
    if (isVague || !isJudged(one) || gaps.some(({ label }) => label.control === "once"))
      failed.set(one, { reason, gaps: hasEarlyGap(one) ? undefined : gaps });
  }
  return failed;
}
