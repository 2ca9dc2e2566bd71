import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { constants, setPriority } from "node:os";
import spawn from "cross-spawn";
import { until, within } from "../base/wait.js";
import { platform } from "./platform.js";
import { family, MARKER, type ProcessInfo, sendSignal } from "./process-table.js";
import type { Scratch } from "./scratch.js";
import { runSystemTool } from "./system-tool.js";

/** SIGKILL cannot be refused, but a process stuck in the kernel can outlast it. */
const KILL_MS = 5000;

export interface Command {
  command: string;
  args: readonly string[];
  cwd: string;
  env: Readonly<Record<string, string | undefined>>;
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

let unguarded = 0;

/** A process that we started, with all that it starts in turn. Whoever makes one calls `destroy`. */
export class ProcessTree {
  readonly child: ChildProcessWithoutNullStreams;
  readonly exited: Promise<Exit>;
  exit: Exit | undefined;
  /** Resolves when the output pipes have closed too, so that nothing more will arrive. */
  readonly drained: Promise<unknown>;
  private readonly marker: string;
  private readonly release: (() => void) | undefined;
  private gone = false;

  /** With no `scratch`, nothing ends it if we are killed. */
  constructor({ command, args, cwd, env }: Command, scratch?: Scratch) {
    this.marker = scratch?.newMarker() ?? `shakedown-${process.pid}-${++unguarded}`;
    // Its own process group: our terminal's signals miss it, and one signal of ours reaches all of it.
    const options = { cwd, env: { ...env, [MARKER]: this.marker }, detached: platform.signals, windowsHide: true };
    this.child = spawn(command, args, options) as ChildProcessWithoutNullStreams;
    this.release = scratch?.watch(this.child.pid);
    this.exited = new Promise<Exit>((resolve) => {
      const end = (exit: Exit): void => {
        this.exit ??= exit;
        resolve(this.exit);
      };
      this.child.once("exit", (code, signal) => end({ code, signal }));
      this.child.on("error", (error) => end({ code: null, signal: null, error }));
    });
    this.drained = new Promise((resolve) => this.child.once("close", () => resolve(true)));
    // A write to a dead target fails with EPIPE. Its exit says more, so the error is dropped.
    for (const pipe of this.child.stdio) pipe?.on("error", () => {});
  }

  members(): ProcessInfo[] {
    const { pid } = this.child;
    if (pid === undefined || this.gone) return [];
    const members = family((one) => one.group === pid || (one.parent !== process.pid && one.marker() === this.marker));
    // From here on its id may be given to a stranger.
    this.gone = members.length === 0 && this.exit !== undefined;
    return members;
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

  signalAll(signal: NodeJS.Signals): void {
    const { pid } = this.child;
    if (pid === undefined) return;
    if (!platform.signals) {
      if (!this.exit) runSystemTool("taskkill", ["/pid", String(pid), "/T", "/F"]);
      return;
    }
    // The group first: reading the process table takes longer than a write does.
    const grouped = !this.exit;
    if (grouped) sendSignal(-pid, signal);
    for (const member of this.members()) if (!grouped || member.group !== pid) sendSignal(member.pid, signal);
  }

  /** Whether the whole tree ended within `ms`. */
  async ended(ms: number, signal?: AbortSignal): Promise<boolean> {
    const deadline = performance.now() + ms;
    if (!(await within(this.exited, ms, signal))) return false;
    return until(() => this.members().length === 0, deadline - performance.now(), signal);
  }

  /** Kills whatever is left and lets go of the pipes. */
  async destroy(): Promise<void> {
    await until(() => {
      this.signalAll("SIGKILL");
      return this.exit !== undefined && this.members().length === 0;
    }, KILL_MS);
    await within(this.drained, 200);
    for (const pipe of this.child.stdio) pipe?.destroy();
    this.release?.();
  }
}
