// What the investigation tests share.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/project.js";

const IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];

export function git(project, ...args) {
  return execFileSync("git", [...IDENTITY, ...args], { cwd: project.root, encoding: "utf8", stdio: "pipe" }).trim();
}

/** Writes the files, commits everything, and returns the hash. The first call makes the repository. */
export function commit(project, subject, files = {}) {
  if (!project.read(".git/HEAD")) git(project, "init", "-q", "-b", "main");
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  git(project, "add", "-A");
  git(project, "commit", "-q", "--allow-empty", "-m", subject);
  return git(project, "rev-parse", "HEAD");
}

/** All that a bisect must leave as it was. */
export const stateOf = (project) =>
  ["status --porcelain", "rev-parse HEAD", "worktree list", "branch -a", "reflog", "diff"].map((line) =>
    git(project, ...line.split(" ")),
  );

/** Runs the CLI with --yes and --json, and returns its result with the exit code. */
export async function approved(project, command, ...args) {
  const { code, json } = await project.cli(command, "--yes", "--json", ...args);
  return { code, ...json };
}

/** A script that fails in every second trial. */
export const FLAKY = '[ $(($1 % 2)) = 1 ] || { echo "bug" >&2; exit 1; }';

/** Repeats a script that says "bug" when it fails, and returns the run's id. */
export async function baseline(project, script = "check.sh") {
  return (await approved(project, "repeat", "--times", "4", "--stderr-contains", "bug", "--", "sh", script, "{{n}}"))
    .run;
}

/** The text of one of the demo's files. */
export const demo = (name) => readFileSync(join(ROOT, "demo", name), "utf8");
