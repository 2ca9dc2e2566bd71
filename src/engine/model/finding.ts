export type Level = "error" | "warning";

/** What one history shows of one cause. Violations of the same cause become one finding. */
export interface Violation<EventId = number> {
  level: Level;
  /** Tells this cause from others of the same check. It goes into the fingerprint, so it must not vary by run. */
  cause: string;
  /** `target`: the cause lies in the server as a whole, whichever scenario shows it. */
  scope?: "target";
  summary: string;
  expected: string;
  observed: string;
  /** What it rests on. Begins with "Specification", "The tool's promise", "The plan" or "Practice". */
  basis: string;
  fix: string;
  /** The events that prove it: in a trial, their numbers. */
  events: EventId[];
}

/** The check of a finding that a command showed, and no MCP server. */
export const COMMAND_CHECK = "command-failure";

/** One cause, however many trials show it. This is what the store keeps, so fields are only ever added. */
export interface Finding {
  id: string;
  check: string;
  level: Level;
  scenario?: string;
  /** Absent where it shows with no fault; `control` then names the control that showed it. */
  fault?: string;
  variant?: string;
  control?: string;
  summary: string;
  expected: string;
  observed: string;
  basis: string;
  fix: string;
  /** The same in every run that finds the same thing: `check:target:scenario:cause`. */
  fingerprint: string;
  cause: string;
  /** For a command whose failure is not named by text: how its failures began. */
  signatures?: string[];
  /** The first of the trials that show it, and how many there are. */
  trials: string[];
  trialCount: number;
  /** Every fault under which it showed. */
  faults: string[];
  /** In how many of the rounds of its fault or control it showed. */
  rounds: { seen: number; of: number };
  /** The reason given in the file of accepted findings. */
  accepted?: string;
  /** The events that prove it. */
  proof: { trial: string; events: number[] };
}

export function failsRun(finding: Pick<Finding, "level" | "accepted">): boolean {
  return finding.level === "error" && finding.accepted === undefined;
}
