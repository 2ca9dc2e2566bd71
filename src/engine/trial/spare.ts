// A trial's last process, kept running so that a later trial need not start one.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../base/json.js";
import { normalize } from "../base/mask.js";
import { Inconclusive } from "../model/event.js";
import { type EventOf, eventsOf, type History, type Source } from "../model/history.js";
import { eachSource } from "../observers/files.js";
import { removeFolder } from "../process/remove-folder.js";
import type { Session, SessionOwner } from "../protocol/session.js";
import type { ScratchFolder } from "./resources.js";

/** Asks a trial to leave its last process running. */
export interface Handover {
  /** In place of the trial's first start. The trial then owns it. */
  taken?: Spare;
  /** Its first process may be left too: the workload has no fault. */
  hasNoFault?: boolean;
  keep(left: Spare): Promise<void>;
}

/** A process that has met no fault, with the folder that it was told of. */
export class Spare {
  /** While it was nobody's, it did more than log. */
  isDisturbed = false;

  private constructor(
    private readonly session: Session,
    readonly folder: ScratchFolder,
    /** Its `start` and `ready`. */
    private readonly opening: ReadonlyArray<EventOf<"start"> | EventOf<"ready">>,
  ) {
    const disturb = (): void => {
      this.isDisturbed = true;
    };
    session.handTo({
      record({ kind }) {
        if (kind !== "stderr") disturb();
        return 0;
      },
      abort: disturb,
      // A run that is stopped asks it to leave, so that stop must not cut its leaving short.
      signal: undefined,
    });
  }

  /** Takes a trial's last session from it. Absent where that has ended, or may have met the trial's fault. */
  static of(sessions: Session[], history: History, folder: ScratchFolder, hasNoFault?: boolean): Spare | undefined {
    const [session, index] = [sessions.at(-1), sessions.length];
    const isOwn = (event: { session: number }): boolean => event.session === index;
    const isServing = session?.pipes && !session.over && !session.peer.isClosed && !session.tree?.exit;
    if (!isServing || (index === 1 && !hasNoFault) || eventsOf(history, "action").some(isOwn)) return undefined;
    const opening = [...eventsOf(history, "start"), ...eventsOf(history, "ready")].filter(isOwn);
    session.act("leave", "left running for a later trial");
    sessions.pop();
    return new Spare(session, folder, opening);
  }

  /** A hash of what is in its folder, as that would read in any trial. Absent where that cannot be read. */
  contents(): string | undefined {
    const { dir } = this.folder.slots;
    const hashOf = ({ name, text }: Source): string => sha256(normalize(`${name}\n${text}`, dir));
    try {
      const files = eachSource(dir, dir, () => false);
      return sha256(Array.from(files, hashOf).sort().join());
    } catch {
      return undefined;
    }
  }

  /** The folder itself stays: it may be the process's working directory. */
  emptyFolder(): void {
    const { dir } = this.folder.slots;
    try {
      for (const name of readdirSync(dir)) removeFolder(join(dir, name));
      if (readdirSync(dir).length === 0) return;
    } catch {
      // It is gone, or no longer ours to read.
    }
    throw new Inconclusive("The folder of a reused process could not be emptied.");
  }

  /** Makes it a session of a new trial, whose history then says that it was started earlier. */
  handTo(owner: SessionOwner): Session {
    this.session.handTo(owner);
    for (const { seq: _seq, at: _at, ...event } of this.opening)
      owner.record(event.kind === "start" ? { ...event, reused: true } : event);
    return this.session;
  }

  async release(): Promise<void> {
    try {
      // Its data may not be where the plan says, so it is asked to leave before it is made to.
      await this.session.leave({ briefly: true, atOnce: true });
    } finally {
      await this.session.destroy().finally(() => this.folder.release());
    }
  }
}
