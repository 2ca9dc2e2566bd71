import { realpathSync } from "node:fs";
import type { Environment } from "../model/plan.js";
import { runCommand } from "../process/run-command.js";
import { checkoutOf } from "./files.js";

const BOUNDS = { timeoutMs: 30_000, maxOutputBytes: 64 * 1024 * 1024 };

/** Set inside a hook, these would point git at the user's repository whatever folder it runs in. */
export const GIT_LOCATION: RegExp = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;

export function gitEnvironment(environment: Environment): Environment {
  const kept = Object.entries(environment).filter(([name]) => !GIT_LOCATION.test(name));
  return { ...Object.fromEntries(kept), GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" };
}

/** Asks git something that changes nothing, not even the index. `undefined` where it fails or is not installed. */
export async function askGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  const command = {
    command: "git",
    args: ["-c", "core.fsmonitor=false", ...args],
    cwd,
    env: gitEnvironment(process.env),
  };
  const { exit, stdout, cut } = await runCommand(command, BOUNDS);
  return exit?.code === 0 && cut.length === 0 ? stdout.replace(/\n$/, "") : undefined;
}

/** The top folder of the repository that `root` is part of. */
export async function repositoryOf(root: string): Promise<string | undefined> {
  const found = checkoutOf(root) ? await askGit(root, "rev-parse", "--show-toplevel") : undefined;
  const top = found ? realpathSync(found) : undefined;
  const ignored = top !== undefined && top !== root && (await askGit(root, "check-ignore", ".")) !== undefined;
  return ignored ? undefined : top;
}

/** The full hash of a revision. */
export function commitOf(repository: string, revision: string): Promise<string | undefined> {
  if (/^-|\0/.test(revision)) return Promise.resolve(undefined);
  return askGit(repository, "rev-parse", "--verify", "--quiet", `${revision}^{commit}`);
}
