import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { customAlphabet } from "nanoid";
import { messageOf, UserError } from "../base/user-error.js";
import { within } from "../base/wait.js";
import type { Environment } from "../model/plan.js";
import { platform } from "./platform.js";
import { removeFolder } from "./remove-folder.js";

const GUARD = fileURLToPath(new URL("./guard.js", import.meta.url));

function temporaryFolderOf({ TMPDIR }: Environment): string {
  return (platform.shell === "sh" && TMPDIR) || tmpdir();
}

const newName = customAlphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", 6);

function guardOf(root: string): ChildProcess {
  const script = 'read -r _ || exec "$0" "$1" "$2"';
  const guard = spawn("/bin/sh", ["-c", script, process.execPath, GUARD, root], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  guard.stdin?.on("error", () => {});
  return guard;
}

/**
 * One run's temporary folder, and a guard over its processes. The guard is a shell that waits on a pipe from us:
 * if that closes unannounced, as when we are killed, it runs guard.js, which ends the targets and removes the folder.
 */
export class Scratch {
  readonly root: string;
  /** Each `process-ID` that has been watched. Unlike a group's number, an id is never a stranger's later. */
  readonly processes: Set<string> = new Set();
  private readonly guard: ChildProcess | undefined;
  private readonly guardEnded: Promise<unknown>;
  private made = 0;
  private discarding: Promise<void> = Promise.resolve();

  constructor(environment: Environment) {
    try {
      // The guard comes first, so that no kill finds a folder without one.
      this.root = join(realpathSync(temporaryFolderOf(environment)), `shakedown-${newName()}`);
      this.guard = platform.shell === "sh" ? guardOf(this.root) : undefined;
      mkdirSync(this.root, { mode: 0o700 });
    } catch (error) {
      this.guard?.stdin?.end("\n");
      throw new UserError(`No temporary folder can be made: ${messageOf(error)}. Set TMPDIR to a writable folder.`);
    }
    const { guard } = this;
    this.guardEnded = new Promise((resolve) =>
      guard ? guard.once("exit", resolve).once("error", resolve) : resolve(0),
    );
  }

  /** A new, empty folder. All have names of one length, so that sizes in a target's data compare. */
  newFolder(): string {
    const folder = join(this.root, `t${String(++this.made).padStart(6, "0")}`);
    mkdirSync(folder);
    return folder;
  }

  /** Removes a folder while other work goes on. */
  discard(folder: string): void {
    this.discarding = this.discarding.then(() => rm(folder, { recursive: true })).catch(() => removeFolder(folder));
  }

  newMarker(): string {
    return `${basename(this.root)}.${++this.made}`;
  }

  /** Tells the guard of `group-NUMBER` or `process-ID`, until the returned function is called. */
  watch(name: string): () => void {
    if (name.startsWith("process-")) this.processes.add(name);
    const note = join(this.root, name);
    try {
      writeFileSync(note, "");
    } catch {
      // With the disk full, the guard still finds the process by its marker.
    }
    return () => {
      try {
        rmSync(note, { force: true });
      } catch {
        // It goes with the folder, and the process's end must not fail over it.
      }
    };
  }

  async release(): Promise<void> {
    await this.discarding;
    this.releaseNow();
    await within(this.guardEnded, 2000);
  }

  /** For one that has discarded nothing. The guard ends by itself a moment later. */
  releaseNow(): void {
    removeFolder(this.root);
    this.guard?.stdin?.end("\n");
  }
}
