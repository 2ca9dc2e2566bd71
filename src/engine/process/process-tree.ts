import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { realpath } from "node:fs/promises";
import { constants, setPriority } from "node:os";
import { basename, sep } from "node:path";
import spawn from "cross-spawn";
import { until, within } from "../base/wait.js";
import { isStartable } from "./find-program.js";
import { markOf, withMark } from "./limit-mark.js";
import { Lineage } from "./lineage.js";
import { platform } from "./platform.js";
import {
  MARKER,
  nextProcessTable,
  type ProcessInfo,
  type ProcessTable,
  processTable,
  sendSignal,
} from "./process-table.js";
import type { Scratch } from "./scratch.js";

/** SIGKILL cannot be refused, but a process stuck in the kernel can outlast it. */
const KILL_MS = 5000;

export interface Command {
  command: string;
  args: readonly string[];
  cwd: string;
  env: Readonly<Record<string, string | undefined>>;
  /** Windows: the arguments are quoted already, as cmd.exe wants them. */
  verbatim?: boolean;
  /** The words of a program that enters a namespace, and then becomes the command. */
  entrance?: readonly string[];
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why it could not be started at all. */
  error?: NodeJS.ErrnoException;
}

/** Why a command could not be started, to follow its name. */
export function startProblem({ code }: NodeJS.ErrnoException): string {
  return code === "ENOENT" ? "was not found" : `cannot be run (${code})`;
}

/** A program that is not there is started as it is, for the system's own error. */
function throughEntrance(
  start: Pick<Command, "command" | "args">,
  { entrance = [], command, cwd, env }: Command,
): typeof start {
  const [program, ...args] = entrance;
  return program && isStartable(command, cwd, env.PATH)
    ? { command: program, args: [...args, start.command, ...start.args] }
    : start;
}

let unguarded = 0;

/** A process that we started, with all that it starts in turn. Whoever makes one calls `destroy`. */
export class ProcessTree {
  readonly child: ChildProcessWithoutNullStreams;
  readonly exited: Promise<Exit>;
  exit: Exit | undefined;
  /** Resolves when the output pipes have closed too, so that nothing more will arrive. */
  readonly drained: Promise<unknown>;
  /** Whether the processes could not be listed when last asked, so that it may have members that we do not know of. */
  unlisted = false;
  private readonly lineage: Lineage | undefined;
  private readonly isMarked: boolean;
  private readonly releases: Array<() => void> = [];
  private gone = false;

  /** With no `scratch`, nothing ends it if we are killed. */
  constructor(
    private readonly command: Command,
    private readonly scratch?: Scratch,
  ) {
    const { cwd, env, verbatim } = command;
    const marker = scratch?.newMarker() ?? `shakedown-${process.pid}-${++unguarded}`;
    const marked = scratch && withMark(command, markOf(marker), cwd, env.PATH);
    const start = throughEntrance(marked ?? command, command);
    const startedAt = Date.now();
    this.isMarked = marked !== undefined;
    this.child = spawn(start.command, start.args, {
      cwd,
      env: { ...env, [MARKER]: marker },
      // Its own process group: our terminal's signals miss it, and one signal of ours reaches all of it.
      detached: platform.signals,
      windowsHide: true,
      windowsVerbatimArguments: verbatim,
    }) as ChildProcessWithoutNullStreams;
    const { pid } = this.child;
    if (pid !== undefined) {
      const root = { pid, marker, mark: marked && markOf(marker), startedAt };
      this.lineage = new Lineage(root, ({ id }) => this.guard(`process-${id}`));
      this.guard(`group-${pid}`);
    }
    this.exited = new Promise<Exit>((resolve) => {
      const end = (exit: Exit): void => {
        this.exit ??= exit;
        if (this.lineage) this.lineage.exitedAt ??= Date.now();
        resolve(this.exit);
      };
      this.child.once("exit", (code, signal) => end({ code, signal }));
      this.child.on("error", (error) => end({ code: null, signal: null, error }));
    });
    this.drained = new Promise((resolve) => this.child.once("close", () => resolve(true)));
    // A write to a dead target fails with EPIPE. Its exit says more, so the error is dropped.
    for (const pipe of this.child.stdio) pipe?.on("error", () => {});
  }

  /** Its processes at this moment. Outside Linux that blocks while a tool lists them: `look` does not. */
  members(): ProcessInfo[] {
    return this.lineage && !this.gone ? this.membersIn(processTable(), this.exit !== undefined) : [];
  }

  async look(): Promise<ProcessInfo[]> {
    const hadExited = this.exit !== undefined;
    return this.lineage && !this.gone ? this.membersIn(await nextProcessTable(), hadExited) : [];
  }

  /** Where it bears no mark, a detached child is known only by having been seen with its parent. This looks for them. */
  async noteChildren(): Promise<void> {
    if (!this.isMarked && !this.exit) await this.look();
  }

  /** The names of those still running. The first process needs no list to be known. */
  async running(): Promise<string[]> {
    const members = await this.look();
    if (this.unlisted && !this.exit) return [basename(this.command.command)];
    return members.map(({ pid, name }) => (pid === this.child.pid ? name : `${name} (a child)`));
  }

  /** Orphans in its folders that may be its children, and may be a stranger's. They are never ended. */
  async suspects(): Promise<ProcessInfo[]> {
    if (this.isMarked || !this.lineage) return [];
    const orphans = this.lineage.unclaimedIn((await nextProcessTable()) ?? []);
    const folders = await Promise.all(orphans.map((orphan) => orphan.folder()));
    const own = orphans.length > 0 ? await realpath(this.command.cwd).catch(() => "") : "";
    const isScratch = (folder?: string): boolean =>
      Boolean(this.scratch && folder?.startsWith(this.scratch.root + sep));
    return orphans.filter((_, at) => folders[at] === own || isScratch(folders[at]));
  }

  /** Gives its processes the lowest priority, for good. */
  deprioritize(): void {
    for (const { pid } of this.members()) {
      try {
        setPriority(pid, constants.priority.PRIORITY_LOW);
      } catch {
        // It has ended meanwhile, or is another user's.
      }
    }
  }

  /** Signals the first process only, as hosts do. */
  signalRoot(signal: NodeJS.Signals): void {
    if (!this.exit) this.child.kill(signal);
  }

  /**
   * Returns whether it reached all at one moment. On Windows every signal is a forced end, and children get theirs only
   * once they have been listed: `taskkill /T` goes by parents' pids alone, which may be those of dead strangers.
   */
  signalAll(signal: NodeJS.Signals): boolean {
    // The group first: reading the process table takes longer than a write does.
    const reached = this.signalGroup(signal);
    const { pid } = this.child;
    const rest = this.members().filter((one) => !reached || (one.group !== pid && one.pid !== pid));
    for (const member of rest) sendSignal(member.pid, platform.signals ? signal : "SIGKILL");
    return platform.signals || rest.length === 0;
  }

  /** Whether the whole tree ended within `ms`. */
  async ended(ms: number, signal?: AbortSignal): Promise<boolean> {
    const deadline = performance.now() + ms;
    if (!(await within(this.exited, ms, signal))) return false;
    return until(async () => (await this.look()).length === 0, deadline - performance.now(), signal);
  }

  /** Kills whatever is left and lets go of the pipes. */
  async destroy(): Promise<void> {
    await this.noteChildren();
    await until(async () => {
      const hadExited = this.exit !== undefined;
      this.signalGroup("SIGKILL");
      const left = await this.look();
      for (const { pid } of left) sendSignal(pid, "SIGKILL");
      return hadExited && left.length === 0;
    }, KILL_MS);
    await within(this.drained, 200);
    for (const pipe of this.child.stdio) pipe?.destroy();
    for (const release of this.releases.splice(0)) release();
  }

  /** With no groups, it ends the first process. Returns false once the first process has exited: the number may then be a stranger's. */
  private signalGroup(signal: NodeJS.Signals): boolean {
    const { pid } = this.child;
    if (pid === undefined || this.exit) return false;
    if (platform.signals) sendSignal(-pid, signal);
    else this.child.kill("SIGKILL");
    return true;
  }

  /** `hadExited`: the first process had, before the table was made. */
  private membersIn(table: ProcessTable, hadExited: boolean): ProcessInfo[] {
    this.unlisted = table === undefined;
    if (!table || !this.lineage) return [];
    const members = this.lineage.membersIn(table);
    this.gone ||= members.length === 0 && hadExited;
    return members;
  }

  private guard(note: string): void {
    if (this.scratch) this.releases.push(this.scratch.watch(note));
  }
}
