// Which run under way a caller may join. A digest is not enough: it holds variables by name, and no shard or code.
import { createHmac, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RunRow } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import { canonical, objectOf, sha256 } from "../base/json.js";
import type { Scratch } from "../process/scratch.js";
import { scriptsOf } from "../project/entry-scripts.js";
import { askGit, commitOf, repositoryOf } from "../project/git.js";
import { sourceOf } from "../project/source.js";
import type { Workspace } from "../project/workspace.js";
import type { Planned, RunOptions } from "./planned.js";
import { sealOf } from "./seal.js";

const ATTACHMENT = "work";

/** Untracked files count only if they are started: a run under way leaves its own logs and data about. */
async function trackedCodeOf(root: string): Promise<unknown> {
  if (!(await repositoryOf(root))) return undefined;
  return Promise.all([commitOf(root, "HEAD"), askGit(root, "diff-index", "-p", "--full-index", "HEAD")]);
}

/** A hash of all that decides a run beside its digest. A credential could be guessed from it, so it is never stored. */
export async function workOf(planned: Planned, options: RunOptions, workspace: Workspace): Promise<string> {
  const { root, allowRemote } = workspace;
  const { values, start } = planned.inputs();
  const code = await Promise.all([trackedCodeOf(root), sourceOf(workspace, scriptsOf(start, root), false)]);
  return sha256(canonical({ values, options, allowRemote, code }));
}

const markOf = (key: Buffer, work: string): string => createHmac("sha256", key).update(work).digest("hex");

/**
 * Lets others recognise a run's work while it lasts. The store gets only a keyed hash. The key is in the run's
 * scratch folder, which is the user's alone and goes with the run, so the store never says anything about a value.
 */
export function markWork(store: Store, run: string, work: string, scratch: Scratch): void {
  const key = randomBytes(32);
  const keyFile = join(scratch.root, "key");
  try {
    writeFileSync(keyFile, key, { mode: 0o600 });
  } catch {
    // With the disk full, nobody can join it.
    return;
  }
  store.runs.attach(run, ATTACHMENT, { keyFile, mark: markOf(key, work) });
}

export function unmarkWork(store: Store, run: string): void {
  store.runs.detach(run, ATTACHMENT);
}

/** The runs of a digest that were started in this project and are under way, in any process. */
export function runningOf(workspace: Workspace, digest: string): RunRow[] {
  return workspace.existingStore?.runs.running(digest, sealOf(workspace, digest)) ?? [];
}

export function runningSameWork(workspace: Workspace, digest: string, work: string): RunRow | undefined {
  return runningOf(workspace, digest).find(({ id }) => {
    const { keyFile, mark } = objectOf(workspace.store.runs.attachment(id, ATTACHMENT));
    try {
      return typeof keyFile === "string" && markOf(readFileSync(keyFile), work) === mark;
    } catch {
      // It is ending, or runs in a sandbox that we cannot see into.
      return false;
    }
  });
}
