import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { quoteEnd } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { runCommand } from "../../process/run-command.js";
import { filesUnder, insideProject } from "../../project/files.js";
import { gitEnvironment } from "../../project/git.js";
import { lendPackages } from "../../project/packages.js";
import type { Workspace } from "../../project/workspace.js";
import type { RunWriter } from "../../run/writer.js";

const BOUNDS = { timeoutMs: 600_000, maxOutputBytes: 64 * 1024 };

/**
 * A work tree in the run's scratch folder. It is a clone that borrows the repository's objects, because
 * `git worktree` writes into the user's `.git`, and that entry would stay if we were killed.
 */
export class Checkout {
  /** The project root within it. */
  readonly root: string;
  private readonly top: string;
  private cloned = false;

  constructor(
    private readonly repository: string,
    private readonly home: Workspace,
    private readonly writer: RunWriter,
  ) {
    this.top = writer.scratch.newFolder();
    this.root = join(this.top, relative(repository, home.root));
  }

  /** Leaves nothing of the revision before, so that a stale build is never tested. Refuses what git cannot do. */
  async moveTo(commit: string, copy: readonly string[], lend: boolean): Promise<void> {
    const { repository, home, top } = this;
    if (!this.cloned) await this.git("clone", "--quiet", "--shared", "--no-checkout", "--", repository, ".");
    this.cloned = true;
    await this.git("checkout", "--quiet", "--force", "--detach", commit);
    await this.git("clean", "-ffdxq");
    mkdirSync(this.root, { recursive: true });
    for (const file of copy.flatMap((path) => [...filesUnder(insideProject(home, path))])) {
      // A revision may hold a link, which must not lead the copy out of the checkout.
      const path = relative(home.root, file);
      const folder = insideProject({ root: top }, dirname(join(this.root, path)));
      mkdirSync(folder, { recursive: true });
      rmSync(join(this.root, path), { force: true, recursive: true });
      copyFileSync(file, join(this.root, path));
    }
    if (lend) lendPackages(repository, home.root, top);
  }

  private async git(...args: string[]): Promise<void> {
    const { scratch, signal } = this.writer;
    const quiet = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
    const env = gitEnvironment(this.home.environment);
    const command = { command: "git", args: [...quiet, ...args], cwd: this.top, env };
    const { exit, stderr } = await runCommand(command, { ...BOUNDS, scratch, signal });
    if (exit?.code !== 0) throw new UserError(`git ${args[0]} failed: ${quoteEnd(stderr.trim(), 200)}`);
  }
}
