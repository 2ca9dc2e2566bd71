import { newId } from "../../../store/ids.js";
import type { TrialLabel } from "../../../store/trials.js";
import type { Check } from "../checks/check.js";
import { CHECKS } from "../checks/list.js";
import { API_CAUSE, API_FAULTS } from "../checks/upstream/words.js";
import { caseOf, overlapsCalls } from "../faults/fault.js";
import { FAULTS, faultNamed } from "../faults/list.js";
import { type Finding, isSameFailure, UNCLEAR, type Violation, worseOf } from "../model/finding.js";
import type { StateSummary } from "../model/summary.js";
import { type Accepted, acceptanceOf, fingerprintOf, isAcceptedWithout } from "./accepted.js";
import type { Judgement } from "./judge.js";
import { gapOf, isGone, Outcomes, type TrialResult, trialVerdict, type Untested } from "./verdict.js";

const MOST_TRIALS_LISTED = 20;
const MOST_PROOF = 60;
/** The checks and causes that it takes a series of calls to show. */
const OF_SERIES = ["lost-write:plain", "lost-write:never-stored", "duplicate-effect:plain"];

/** The trials of one fault or control on one scenario, whatever their variants. */
interface Cell {
  /** The rounds in which it came to a verdict. */
  rounds: Set<number>;
  seen: Map<string, Pick<Finding, "check" | "cause">>;
}

interface Entry {
  finding: Finding;
  rank: number;
  /** For each cell that showed it, in which rounds. */
  seen: Map<Cell, Set<number>>;
  source: Cell;
}

/** Merges a run's violations into findings as they come. Its size depends on the plan, not on how often that is repeated. */
export class Tally {
  readonly outcomes: Outcomes = new Outcomes();
  private readonly cells = new Map<string, Cell>();
  private readonly entries = new Map<string, Entry>();

  constructor(
    private readonly target: () => string,
    private readonly accepted: readonly Accepted[],
    /** Makes the name of a part fit to be stored. */
    private readonly shown: (part: string) => string,
  ) {}

  get findings(): Finding[] {
    return [...this.entries.values()].map(({ finding, seen, source }) => {
      const rounds = seen.get(source) ?? new Set();
      const accepted = acceptanceOf(this.accepted, finding.fingerprint, finding);
      return { ...finding, accepted, rounds: { seen: rounds.size, of: new Set([...rounds, ...source.rounds]).size } };
    });
  }

  /** What the checks saw under one fault or control. */
  seenIn(scenario: string | undefined, workload: string): Array<Pick<Finding, "check" | "cause">> {
    return [...(this.cells.get(JSON.stringify([scenario, workload]))?.seen.values() ?? [])];
  }

  add(trial: string, label: TrialLabel, judgement: Judgement): TrialResult {
    const key = JSON.stringify([label.scenario, label.fault ?? label.control]);
    const cell = this.cells.get(key) ?? { rounds: new Set(), seen: new Map() };
    this.cells.set(key, cell);
    const noted = judgement.violations.map(({ check, violation }) => ({
      ...violation,
      ...this.note(check, violation, trial, label, cell, judgement.order),
    }));
    const open = noted.find(({ blocksPass, accepted }) => blocksPass && accepted === undefined);
    const blocked: Untested | undefined = open && {
      verdict: "inconclusive",
      reason: `Part of the state is not as in the controls, and the plan does not say whether that part is data. The warning ${open.id} says how to settle it.`,
    };
    const untested = judgement.untested ?? blocked;
    const result = {
      label,
      untested,
      verdict: trialVerdict(
        noted.filter(({ level }) => level === "error"),
        untested,
      ),
    };
    this.outcomes.add(result);
    if (result.verdict === "pass" || result.verdict === "fail") cell.rounds.add(label.round ?? 1);
    return result;
  }

  /** The accepted fingerprints that this run would have found, had they still been there. */
  gone(states: readonly StateSummary[]): string[] {
    const isFixed = ({ fingerprint, faults: seenUnder }: Accepted): boolean => {
      const [name = "", , scope, cause = ""] = fingerprint.split(":");
      const plainCause = cause.replace(UNCLEAR, "");
      const faults = faultNamed(plainCause)
        ? [plainCause]
        : (seenUnder ??
          (plainCause === API_CAUSE ? API_FAULTS : undefined) ??
          CHECKS.find((check) => check.name === name)?.shownBy);
      const isOfSeries = OF_SERIES.includes(`${name}:${plainCause}`);
      const relevant = this.outcomes.where(
        ({ scenario, fault, control }) =>
          fingerprintOf(name, this.target(), scope === "*" ? undefined : scenario, cause) === fingerprint &&
          (isOfSeries ? control === "series" : (faults?.includes(fault ?? "") ?? true)),
      );
      // It may have been told as part of what the controls showed.
      const shown = relevant.some(({ label }) =>
        this.seenIn(label.scenario, label.fault ?? "").some((one) => isSameFailure({ check: name, cause }, one)),
      );
      // Where any of several faults could show it, one that does not apply leaves no gap.
      const needed = faultNamed(plainCause) ? relevant : relevant.filter((one) => gapOf(one)?.verdict !== "skipped");
      const state = states.find(({ scenario }) => scenario === relevant[0]?.label.scenario);
      return !this.entries.has(fingerprint) && !shown && isGone(name, needed, state);
    };
    return [...new Set(this.accepted.filter(isFixed).map(({ fingerprint }) => fingerprint))];
  }

  private note(
    check: Check,
    violation: Violation,
    trial: string,
    label: TrialLabel,
    cell: Cell,
    order: number | undefined,
  ): Pick<Finding, "id" | "accepted"> {
    const { scope, events, blocksPass: _, ...rest } = violation;
    const told = { ...rest, parts: rest.parts?.map(this.shown) };
    const printOf = (cause: string): string =>
      fingerprintOf(check.name, this.target(), scope ? undefined : label.scenario, cause);
    // What a control shows with no fault is the same cause when a fault's trial shows it too.
    const plain =
      told.cause === label.fault &&
      this.entries.has(printOf("plain")) &&
      !isAcceptedWithout(this.accepted, printOf("plain"), told.cause);
    const fingerprint = printOf(plain ? "plain" : told.cause);
    const earlier = this.entries.get(fingerprint);
    const place = label.fault
      ? 1 + FAULTS.findIndex(({ name }) => name === label.fault)
      : check.namesFault
        ? FAULTS.length + 1
        : 0;
    const accepted = acceptanceOf(this.accepted, fingerprint, told);
    const fault = faultNamed(label.fault);
    // A kill is plainest with its point named, and a race with all its calls at once.
    const isPlainest = fault && overlapsCalls(fault) ? !caseOf(fault, label.variant)?.extra : told.point !== undefined;
    const withinFault = (isPlainest ? 0 : 0.5) + (order ?? 0) / 1000;
    // It is told by its gravest and plainest violation, whichever trial ends first.
    const rank = place + withinFault + (told.level === "error" ? 0 : 100) + (accepted === undefined ? 0 : 1000);
    const { scenario, variant, control } = label;
    const proof = { trial, events: [...new Set(events)].sort((a, b) => a - b).slice(-MOST_PROOF) };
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
      point: undefined,
      ...told,
      scenario,
      fault: label.fault,
      variant,
      control,
      fingerprint,
      proof,
    };
    const entry =
      earlier && earlier.rank <= rank
        ? earlier
        : { finding: described, rank, seen: earlier?.seen ?? new Map(), source: cell };
    const { finding, seen } = entry;
    Object.assign(finding, worseOf(earlier?.finding ?? told, told));
    finding.trialCount++;
    finding.trials = [...new Set([finding.proof.trial, ...finding.trials, trial])].slice(0, MOST_TRIALS_LISTED);
    finding.faults = [...new Set([...finding.faults, ...(fault ? [fault.name] : [])])];
    seen.set(cell, (seen.get(cell) ?? new Set<number>()).add(label.round ?? 1));
    cell.seen.set(fingerprint, { check: check.name, cause: told.cause });
    this.entries.set(fingerprint, entry);
    return { id: finding.id, accepted };
  }
}
