import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, UserError } from "../base/user-error.js";
import { within } from "../base/wait.js";
import type { Environment } from "../model/plan.js";
import { platform } from "./platform.js";
import { removeFolder } from "./remove-folder.js";

const GUARD = fileURLToPath(new URL("./guard.js", import.meta.url));

function temporaryFolderOf({ TMPDIR }: Environment): string {
  return (platform.shell === "sh" && TMPDIR) || tmpdir();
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
      this.root = realpathSync(mkdtempSync(join(temporaryFolderOf(environment), "shakedown-")));
    } catch (error) {
      throw new UserError(`No temporary folder can be made: ${messageOf(error)}. Set TMPDIR to a writable folder.`);
    }
    if (platform.shell === "sh") {
      const script = 'read -r _ || exec "$0" "$1" "$2"';
      this.guard = spawn("/bin/sh", ["-c", script, process.execPath, GUARD, this.root], {
        cwd: "/",
        detached: true,
        stdio: ["pipe", "ignore", "ignore"],
      });
      this.guard.stdin?.on("error", () => {});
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
    removeFolder(this.root);
    this.guard?.stdin?.end("\n");
    await within(this.guardEnded, 2000);
  }
}
