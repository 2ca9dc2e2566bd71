import { newId } from "../../../store/ids.js";
import type { TrialLabel, TrialVerdict } from "../../../store/trials.js";
import type { Check } from "../checks/check.js";
import { CHECKS } from "../checks/list.js";
import { FAULTS, faultNamed } from "../faults/list.js";
import type { Finding, Violation } from "../model/finding.js";
import { fingerprintOf } from "./accepted.js";
import type { Judgement } from "./judge.js";

const MOST_TRIALS_LISTED = 20;
const MOST_PROOF = 60;

/** How the trials of one fault or control went, on one scenario. */
export interface Outcome {
  label: TrialLabel;
  verdicts: Record<TrialVerdict, number>;
  /** The rounds in which it came to a verdict. */
  rounds: Set<number>;
  /** The checks that saw anything in it. */
  checks: Set<string>;
  /** Why one of its trials tested nothing. */
  doubt?: { verdict: TrialVerdict; reason: string };
  /** The variants that passed. */
  passed: Set<string | undefined>;
}

interface Entry {
  finding: Finding;
  rank: number;
  /** For each outcome that showed it, in which rounds. */
  seen: Map<Outcome, Set<number>>;
  source: Outcome;
}

/** Adds up a run's judgements as they come. Its size depends on the plan, not on how often that is repeated. */
export class Tally {
  readonly outcomes: Map<string, Outcome> = new Map();
  private readonly entries = new Map<string, Entry>();

  constructor(
    private readonly target: () => string,
    private readonly accepted: ReadonlyMap<string, string>,
  ) {}

  get findings(): Finding[] {
    return [...this.entries.values()].map(({ finding, seen, source }) => {
      const rounds = seen.get(source) ?? new Set();
      return { ...finding, rounds: { seen: rounds.size, of: new Set([...rounds, ...source.rounds]).size } };
    });
  }

  outcomeOf(scenario: string | undefined, procedure: string): Outcome | undefined {
    return this.outcomes.get(JSON.stringify([scenario, procedure]));
  }

  /** Returns the trial's verdict. */
  add(trial: string, label: TrialLabel, { violations, otherwise, reason }: Judgement): TrialVerdict {
    const key = JSON.stringify([label.scenario, label.fault ?? label.control]);
    const outcome = this.outcomes.get(key) ?? {
      label,
      verdicts: { pass: 0, fail: 0, inconclusive: 0, skipped: 0 },
      rounds: new Set(),
      checks: new Set(),
      passed: new Set(),
    };
    this.outcomes.set(key, outcome);
    const errors = violations
      .map(({ check, violation }) => this.note(check, violation, trial, label, outcome))
      .filter(({ level }) => level === "error");
    // An accepted error must not hide that the trial tested nothing.
    const verdict =
      errors.some(({ accepted }) => accepted === undefined) || (errors.length > 0 && otherwise === "pass")
        ? "fail"
        : otherwise;
    outcome.verdicts[verdict]++;
    if (verdict === "pass" || verdict === "fail") outcome.rounds.add(label.round ?? 1);
    if (otherwise === "pass") outcome.passed.add(label.variant);
    const explained =
      verdict === "fail" &&
      violations.some(
        ({ check }) => !["stdout-noise", "outlives-client", "bad-message", "bad-schema"].includes(check.name),
      );
    if (otherwise !== "pass" && !explained && outcome.doubt?.verdict !== "inconclusive")
      outcome.doubt = { verdict: otherwise, reason: reason ?? "" };
    return verdict;
  }

  /** The accepted fingerprints that this run would have found, had they still been there. */
  gone(): string[] {
    const tested = (outcome: Outcome): boolean => outcome.passed.size > 0 && outcome.doubt?.verdict !== "inconclusive";
    return [...this.accepted.keys()].filter((fingerprint) => {
      const [name = "", , scope, cause = ""] = fingerprint.split(":");
      const faults = faultNamed(cause) ? [cause] : CHECKS.find((check) => check.name === name)?.shownBy;
      const inScope = [...this.outcomes.values()].filter(
        ({ label }) =>
          fingerprintOf(name, this.target(), scope === "*" ? undefined : label.scenario, cause) === fingerprint,
      );
      const relevant = inScope.filter(({ label }) => faults?.includes(label.fault ?? "") ?? true);
      return (
        !this.entries.has(fingerprint) &&
        relevant.some(tested) &&
        relevant.every((outcome) => outcome.doubt?.verdict !== "inconclusive")
      );
    });
  }

  private note(
    check: Check,
    { scope, events, ...violation }: Violation,
    trial: string,
    label: TrialLabel,
    outcome: Outcome,
  ): Pick<Finding, "level" | "accepted"> {
    const printOf = (cause: string): string =>
      fingerprintOf(check.name, this.target(), scope ? undefined : label.scenario, cause);
    // What a control shows with no fault is the same cause when a fault's trial shows it too.
    const fingerprint =
      violation.cause === label.fault && this.entries.has(printOf("plain"))
        ? printOf("plain")
        : printOf(violation.cause);
    const earlier = this.entries.get(fingerprint);
    const place = label.fault
      ? 1 + FAULTS.findIndex(({ name }) => name === label.fault)
      : check.namesFault
        ? FAULTS.length + 1
        : 0;
    const rank = place + (violation.level === "error" ? 0 : 100);
    const { scenario, fault, variant, control } = label;
    const proof = { trial, events: [...new Set(events)].sort((a, b) => a - b).slice(-MOST_PROOF) };
    const accepted = this.accepted.get(fingerprint);
    const shared = earlier?.finding ?? {
      id: newId("f"),
      trials: [],
      trialCount: 0,
      faults: [],
      rounds: { seen: 0, of: 0 },
    };
    const described = {
      ...shared,
      check: check.name,
      ...violation,
      scenario,
      fault,
      variant,
      control,
      fingerprint,
      accepted,
      proof,
    };
    const entry =
      earlier && earlier.rank <= rank
        ? earlier
        : { finding: described, rank, seen: earlier?.seen ?? new Map(), source: outcome };
    const { finding, seen } = entry;
    finding.trialCount++;
    finding.trials = [...new Set([finding.proof.trial, ...finding.trials, trial])].slice(0, MOST_TRIALS_LISTED);
    finding.faults = [...new Set([...finding.faults, ...(fault ? [fault] : [])])];
    seen.set(outcome, (seen.get(outcome) ?? new Set<number>()).add(label.round ?? 1));
    outcome.checks.add(check.name);
    this.entries.set(fingerprint, entry);
    return { level: violation.level, accepted };
  }
}
