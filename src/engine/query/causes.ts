// A run's findings in the order in which to deal with them, and which of them have one cause.
import { groupBy } from "../base/lists.js";
import { overlapsCalls } from "../faults/fault.js";
import { faultNamed } from "../faults/list.js";
import { type Finding, failsRun, UNCLEAR } from "../model/finding.js";

const LOSSES = ["lost-write", "damaged-state", "race-anomaly"];
/** The checks that are about data, the gravest first. */
const OF_DATA = [
  ...LOSSES,
  ...["crossed-reply", "false-success", "duplicate-effect", "garbled-text", "collateral-change"],
  ...["expectation", "failed-but-applied", "false-annotation"],
];
/** Each stops a call midway, so a write in several steps shows under any of them. */
const INTERRUPTIONS = ["kill", "disk-full", "signal", "cancel", "stdin-close", "pipes-close"];

export const isAboutData = ({ check }: Pick<Finding, "check">): boolean => OF_DATA.includes(check);

type Ranked = Pick<Finding, "level" | "accepted" | "check" | "extent"> & { cause?: string };

/** Errors first and accepted ones last. Within each, data first, and harm to older data before that to new writes. */
export function worstFirst<One extends Ranked>(findings: readonly One[]): One[] {
  const level = (finding: Ranked): number => (failsRun(finding) ? 0 : finding.accepted === undefined ? 1 : 2);
  const ofData = (finding: Ranked): number => Number(isAboutData(finding));
  const kind = ({ check }: Ranked): number =>
    LOSSES.includes(check) ? 0 : OF_DATA.indexOf(check) + 1 || OF_DATA.length + 1;
  const reach = ({ extent }: Ranked): number => (extent === "stored-data" ? 2 : extent ? 1 : 0);
  // Most tools that add a record apply a retry twice, and need not do otherwise.
  const isCommon = ({ check, cause, level }: Ranked): number =>
    Number(level === "warning" && check === "duplicate-effect" && cause === "retry");
  // A write that is plainly gone tells more than a state that fits no order.
  const loss = ({ check }: Ranked): number => LOSSES.indexOf(check);
  return findings.toSorted(
    (a, b) =>
      level(a) - level(b) ||
      ofData(b) - ofData(a) ||
      isCommon(a) - isCommon(b) ||
      kind(a) - kind(b) ||
      reach(b) - reach(a) ||
      loss(a) - loss(b),
  );
}

function causeOf({ check, cause = "", fault, accepted, id, level }: Finding): string {
  if (accepted !== undefined) return id;
  const named = faultNamed(fault);
  if (LOSSES.includes(check) && named && overlapsCalls(named)) return "overlap";
  if (LOSSES.includes(check) && INTERRUPTIONS.includes(fault ?? "")) return "interruption";
  // A broken promise of one tool has nothing to do with another that makes none.
  if (check === "duplicate-effect" && cause === "retry") return `${check} ${cause} ${level}`;
  // These quote one tool's own plan, schema or reply.
  return ["expectation", "false-annotation"].includes(check) ? id : `${check} ${cause.replace(UNCLEAR, "")}`;
}

/** One fix is likely to end all of a group. Each begins with its worst. */
export function groupByCause(findings: readonly Finding[]): Finding[][] {
  return [...groupBy(worstFirst(findings), causeOf).values()];
}
