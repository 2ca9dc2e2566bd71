import type { Store } from "../../../../store/store.js";
import type { TrialRow } from "../../../../store/trials.js";
import { canonical, objectOf } from "../../base/json.js";
import { isSameFailure } from "../../jobs/regression/format.js";
import { COMMAND_CHECK, type Finding } from "../../model/finding.js";

/** `notTested`: the base has it, and the candidate did not try what would show it. */
export const CHANGES = ["new", "gone", "notTested", "unchanged"] as const;

export interface FindingChange {
  change: (typeof CHANGES)[number];
  finding: Finding;
  /** For one that is unchanged: as the base had it. */
  before?: Finding;
}

/** A fingerprint less the target's name, which a base and a candidate need not share. */
const scopeOf = ({ fingerprint }: Finding): string | undefined => fingerprint.split(":")[2];

export function changesBetween(store: Store, base: string, candidate: string): FindingChange[] {
  const [before = [], after = []] = [base, candidate].map((run) =>
    store.findings.ofRun(run).map(({ body }) => body as Finding),
  );
  const same = (a: Finding, b: Finding): boolean => scopeOf(a) === scopeOf(b) && isSameFailure(a, b);
  const trials = [...store.trials.each(candidate)];
  const [sought, seeking] = [base, candidate].map((run) => {
    const { failure } = objectOf(objectOf(store.runs.get(run)?.plan).command);
    return failure && canonical({ ...objectOf(failure), report: undefined });
  });
  const tested = (finding: Finding): boolean => {
    const tries = ({ label }: TrialRow): boolean =>
      (label.scenario === finding.scenario || scopeOf(finding) === "*") &&
      (finding.fault ? label.fault === finding.fault : label.control === finding.control);
    const own = trials.filter(tries);
    if (finding.check === COMMAND_CHECK && sought !== seeking) return false;
    // A trial that fails for another reason may never have reached this one.
    const reached = ({ verdict, reason }: TrialRow): boolean =>
      verdict === "pass" || (verdict === "fail" && !/crash|hang/.test(reason ?? ""));
    return own.some(reached) && own.every((trial) => reached(trial) || trial.verdict === "skipped");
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
