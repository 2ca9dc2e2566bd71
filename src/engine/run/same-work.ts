// Which run under way a caller may join. A digest is not enough: it holds variables by name, and no shard or code.
import { createHmac, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RunRow } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import { canonical, objectOf, sha256 } from "../base/json.js";
import type { Scratch } from "../process/scratch.js";
import { scriptsOf } from "../project/entry-scripts.js";
import { sourceOf } from "../project/source.js";
import { trackedCodeOf, untrackedCodeOf } from "../project/whole-code.js";
import type { Workspace } from "../project/workspace.js";
import type { Planned, RunOptions } from "./planned.js";
import { sealOf } from "./seal.js";

const ATTACHMENT = "work";

/** Hashes of all that decides a run beside its digest. A credential could be guessed from them, so they are never stored. */
export interface Work {
  /** For a run of this process. Untracked files count only if they are started: a run leaves its own logs and data about. */
  own: string;
  /** For a run of another process. Absent where not all of the code can be identified. */
  shared?: string;
}

export async function workOf(planned: Planned, options: RunOptions, workspace: Workspace): Promise<Work> {
  const { root, allowRemote } = workspace;
  const { values, start } = planned.inputs();
  const [tracked, scripts] = await Promise.all([
    trackedCodeOf(root),
    sourceOf(workspace, scriptsOf(start, root), false),
  ]);
  const own = sha256(canonical({ values, options, allowRemote, tracked, scripts }));
  const untracked = await untrackedCodeOf(start, tracked, workspace);
  return { own, shared: untracked && sha256(canonical([own, untracked])) };
}

const markOf = (key: Buffer, work: string): string => createHmac("sha256", key).update(work).digest("hex");

/**
 * Lets others recognise a run's work while it lasts. The store gets only a keyed hash. The key is in the run's
 * scratch folder, which is the user's alone and goes with the run, so the store never says anything about a value.
 */
export function markWork(store: Store, run: string, work: Work, scratch: Scratch): void {
  const key = randomBytes(32);
  const keyFile = join(scratch.root, "key");
  try {
    writeFileSync(keyFile, key, { mode: 0o600 });
  } catch {
    // With the disk full, nobody can join it.
    return;
  }
  store.runs.attach(run, ATTACHMENT, {
    keyFile,
    own: markOf(key, work.own),
    shared: work.shared && markOf(key, work.shared),
  });
}

export function unmarkWork(store: Store, run: string): void {
  store.runs.detach(run, ATTACHMENT);
}

/** The runs of a digest that were started in this project and are under way, in any process. */
export function runningOf(workspace: Workspace, digest: string): RunRow[] {
  return workspace.existingStore?.runs.running(digest, sealOf(workspace, digest)) ?? [];
}

export function runningSameWork(workspace: Workspace, digest: string, work: Work): RunRow | undefined {
  return runningOf(workspace, digest).find(({ id }) => {
    const { keyFile, ...marks } = objectOf(workspace.store.runs.attachment(id, ATTACHMENT));
    const kind = workspace.live.has(id) ? "own" : "shared";
    const hash = work[kind];
    try {
      return typeof keyFile === "string" && hash !== undefined && markOf(readFileSync(keyFile), hash) === marks[kind];
    } catch {
      // It is ending, or runs in a sandbox that we cannot see into.
      return false;
    }
  });
}
