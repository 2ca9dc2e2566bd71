import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Workspace } from "../../project/workspace.js";
import { type Group, groupOf } from "../shard/group.js";
import { type Imported, importEvidence } from "./evidence.js";
import { documentIn, EVIDENCE, MANIFEST, readBundle } from "./format.js";

export interface ImportedBundles {
  runs: Imported[];
  /** How many files matched their hashes. */
  checked: number;
  /** The first bundle's manifest, as a path to give to `plan`. */
  manifest: string;
  /** Where the bundles are shards: the newest run, and what the store now has of its group. */
  shards?: { newest: string; group: Group };
}

/** The folder itself, or the bundles directly in it, as a download of CI artifacts leaves them. */
function bundlesIn(root: string, path: string): string[] {
  const isBundle = (at: string): boolean => [MANIFEST, EVIDENCE].some((name) => existsSync(resolve(root, at, name)));
  const inner = isBundle(path) ? [] : readdirSync(resolve(root, path)).map((name) => join(path, name));
  return inner.some(isBundle) ? inner.filter(isBundle).sort() : [path];
}

/** Brings the evidence of a bundle, or of a folder of bundles, into the store. It runs and approves nothing. */
export function importBundles(workspace: Workspace, path: string): ImportedBundles {
  const bundles = bundlesIn(workspace.root, path).map((at) => ({ at, ...readBundle(resolve(workspace.root, at), at) }));
  const documents = bundles.map((one) => ({ document: documentIn(one, EVIDENCE), what: `The evidence of ${one.at}` }));
  const runs = importEvidence(() => workspace.store, documents);
  const checked = bundles.reduce((sum, { contents }) => sum + contents.size, 0);
  const newest = runs
    .flatMap(({ run }) => workspace.store.runs.get(run) ?? [])
    .sort((a, b) => b.startedAt - a.startedAt)[0];
  const group = bundles.some(({ manifest }) => manifest.shard) && newest ? groupOf(workspace.store, newest) : undefined;
  const manifest = `${bundles[0]?.at.replace(/\/$/, "")}/${MANIFEST}`;
  return { runs, checked, manifest, shards: group && newest && { newest: newest.id, group } };
}
