import { platform } from "./platform.js";
import { family, type ProcessInfo } from "./process-table.js";

/** `ps` rounds a start down to the second, and may count it from a time of boot that is rounded down too. */
const START_ROUNDING_MS = 2000;

export interface Root {
  pid: number;
  marker: string;
  /** Absent where the system has no way to set one. */
  mark?: string;
  /** Just before it was started, in milliseconds since 1970. */
  startedAt: number;
}

/**
 * Tells which processes descend from one that we started. Each sign is a proof, because what it picks is ended: the
 * root's group, its marker, its mark, a parent that is a member, or having been one.
 */
export class Lineage {
  /** When the root was reaped. From then on its pid may be given to a stranger. */
  exitedAt: number | undefined;
  private readonly known = new Set<string>();
  private hasGroup = platform.signals;

  /** `onDetached` is told once of each member that is outside the root's group. */
  constructor(
    private readonly root: Root,
    private readonly onDetached: (member: ProcessInfo) => void,
  ) {}

  membersIn(table: readonly ProcessInfo[]): ProcessInfo[] {
    const { pid } = this.root;
    // A group's number is kept from strangers only while it has a member.
    if (this.exitedAt !== undefined && !table.some(({ group }) => group === pid)) this.hasGroup = false;
    const members = family(table, (one) => this.isMember(one));
    for (const member of members) {
      if (!this.known.has(member.id) && member.group !== pid) this.onDetached(member);
      this.known.add(member.id);
    }
    return members;
  }

  /** Orphans that began in the root's time and bear no sign of whose they are. Call `membersIn` first. */
  unclaimedIn(table: readonly ProcessInfo[]): ProcessInfo[] {
    const { mark, startedAt } = this.root;
    if (mark !== undefined) return [];
    return table.filter(
      (one) =>
        one.parent === 1 && one.beganAt > startedAt - START_ROUNDING_MS && !this.known.has(one.id) && !one.marker(),
    );
  }

  private isMember(one: ProcessInfo): boolean {
    const { pid, marker, mark, startedAt } = this.root;
    if (this.known.has(one.id) || (this.hasGroup && one.group === pid)) return true;
    // Any other child of ours may be an orphan: as process 1 of a container, we adopt them.
    if (one.parent === process.pid && one.pid === pid) return this.exitedAt === undefined;
    // Only Windows leaves an orphan its parent's pid. That was the root's for a time, and may be another's before and after.
    if (one.parent === pid && !platform.signals)
      return one.beganAt >= startedAt && one.beganAt <= (this.exitedAt ?? Number.POSITIVE_INFINITY);
    const its = one.marker();
    return its === "" ? mark !== undefined && one.residentLimit() === mark : its === marker;
  }
}
