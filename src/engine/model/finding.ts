export type Level = "error" | "warning";

/** How far the harm to the data reaches, the least first. */
export const EXTENTS = ["recent-writes", "all-writes", "stored-data"] as const;
export type Extent = (typeof EXTENTS)[number];

/** How bad a failure is. An accepted finding covers no failure that is worse in any of these. */
export interface Harm {
  level: Level;
  extent?: Extent;
  /** The parts of the state that it hit. */
  parts?: string[];
}

/** What one history shows of one cause. Violations of the same cause become one finding. */
export interface Violation<EventId = number> extends Harm {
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
  /** Where the target had been stopped: after it did this, before it did that. */
  point?: string;
  /** A warning whose other reading is an error in the data: the trial cannot pass until the plan says which it is. */
  blocksPass?: boolean;
  /** The events that prove it: in a trial, their numbers. */
  events: EventId[];
}

/** Ends the cause of a warning that has two readings, so that it is never taken for the failure that it may be. */
export const UNCLEAR = ".unclear";

/** The check of a finding that a command showed, and no MCP server. */
export const COMMAND_CHECK = "command-failure";

/** One cause, however many trials show it. This is what the store keeps, so fields are only ever added. */
export interface Finding extends Harm {
  id: string;
  check: string;
  scenario?: string;
  /** Absent where it shows with no fault; `control` then names the control that showed it. */
  fault?: string;
  variant?: string;
  control?: string;
  /** Where the target had been stopped, if at a chosen moment. */
  point?: string;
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

/** A write that is cut short leaves a store empty one time and unreadable the next. */
const KIN = ["lost-write", "damaged-state"];

export function isSameFailure(
  wanted: { check: string; cause?: string },
  { check, cause }: Pick<Finding, "check" | "cause">,
): boolean {
  return (
    (check === wanted.check || (KIN.includes(check) && KIN.includes(wanted.check))) && (wanted.cause ?? cause) === cause
  );
}

const reach = (extent: Extent | undefined): number => (extent ? EXTENTS.indexOf(extent) : -1);

/** Whether `harm` is no worse than `limit`. A limit that lists no parts is for any. */
export function isWithin(harm: Harm, limit: Harm): boolean {
  return (
    (harm.level === "warning" || limit.level !== "warning") &&
    reach(harm.extent) <= reach(limit.extent) &&
    (harm.parts ?? []).every((part) => limit.parts?.includes(part) ?? true)
  );
}

/** The least harm that both are within. */
export function worseOf(a: Harm, b: Harm): Harm {
  return {
    level: a.level === "error" ? a.level : b.level,
    extent: reach(a.extent) > reach(b.extent) ? a.extent : b.extent,
    parts: (a.parts ?? b.parts) && [...new Set([...(a.parts ?? []), ...(b.parts ?? [])])].sort(),
  };
}
