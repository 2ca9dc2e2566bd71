import type { Store } from "../../../../store/store.js";
import { canonical, objectOf } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { COMMAND_CHECK, type Finding, isSameFailure } from "../../model/finding.js";
import { isGone } from "../../run/verdict.js";
import { isAboutData } from "../causes.js";
import { storedOutcomes, summaryOf } from "../run.js";

/** `notTested`: the base has it, and the candidate did not try what would show it, or could not have shown it. */
export const CHANGES = ["new", "gone", "notTested", "unchanged"] as const;

export interface FindingChange {
  change: (typeof CHANGES)[number];
  finding: Finding;
  /** For one that is unchanged: as the base had it. */
  before?: Finding;
}

/** A fingerprint less the target's name, which a base and a candidate need not share. */
const scopeOf = ({ fingerprint }: Finding): string | undefined => fingerprint.split(":")[2];

/** The scenarios whose calls add up in the base, and in the candidate replace each other: it keeps less, so it can lose less. */
export function weakenedStates(
  store: Store,
  base: string,
  candidate: string,
): Array<{ scenario: string; text: string }> {
  const [before = [], after = []] = [base, candidate].map((run) => summaryOf(store.runs.get(run)).states);
  return after.flatMap(({ scenario, models }) => {
    const earlier = before.find((one) => one.scenario === scenario)?.models.find(({ model }) => model !== "register");
    if (!earlier || models.length === 0 || models.some(({ model }) => model !== "register")) return [];
    const text = `In ${named(scenario)}, ${earlier.part} was a ${earlier.model}. In the candidate each call replaces the one before.`;
    return { scenario, text };
  });
}

export function changesBetween(store: Store, base: string, candidate: string): FindingChange[] {
  const [before = [], after = []] = [base, candidate].map((run) =>
    store.findings.ofRun(run).map(({ body }) => body as Finding),
  );
  const same = (a: Finding, b: Finding): boolean => scopeOf(a) === scopeOf(b) && isSameFailure(a, b);
  const [outcomes, weakened] = [storedOutcomes(store, candidate), weakenedStates(store, base, candidate)];
  const [sought, seeking] = [base, candidate].map((run) => {
    const { failure } = objectOf(objectOf(store.runs.get(run)?.plan).command);
    return failure && canonical({ ...objectOf(failure), report: undefined });
  });
  const tested = (finding: Finding): boolean => {
    if (finding.check === COMMAND_CHECK && sought !== seeking) return false;
    if (isAboutData(finding) && weakened.some(({ scenario }) => scenario === finding.scenario)) return false;
    const own = outcomes.where(
      ({ scenario, fault, control, variant }) =>
        (finding.variant ?? variant) === variant &&
        (scenario === finding.scenario || scopeOf(finding) === "*") &&
        (finding.fault ? fault === finding.fault : control === finding.control),
    );
    const state = summaryOf(store.runs.get(candidate)).states?.find(({ scenario }) => scenario === finding.scenario);
    // It may have been told as part of what the controls showed.
    const shown = after.some(
      (one) =>
        one.check === finding.check &&
        one.cause === "plain" &&
        one.scenario === finding.scenario &&
        one.faults.includes(finding.fault ?? ""),
    );
    return !shown && isGone(finding.check, own, state);
  };
  const changes: FindingChange[] = [
    ...after.map((finding): FindingChange => {
      const earlier = before.find((one) => same(one, finding));
      return { change: earlier ? "unchanged" : "new", finding, before: earlier };
    }),
    ...before
      .filter((finding) => !after.some((one) => same(one, finding)))
      .map((finding): FindingChange => ({ change: tested(finding) ? "gone" : "notTested", finding })),
  ];
  return changes.sort((a, b) => CHANGES.indexOf(a.change) - CHANGES.indexOf(b.change));
}
