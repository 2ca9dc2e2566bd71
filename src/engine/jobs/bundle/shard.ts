// A shard's bundle carries evidence to the machine that reports. It has no regression, and nothing to replay.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { RunRow } from "../../../../store/runs.js";
import { sha256, stringifyJson } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { refuseUnwritable } from "../../base/write-file.js";
import { insideProject, pathFrom } from "../../project/files.js";
import type { Workspace } from "../../project/workspace.js";
import { shardOf } from "../shard/shard.js";
import { evidenceOf } from "./evidence.js";
import { BUNDLE_FORMAT, BUNDLE_VERSION, EVIDENCE, MANIFEST } from "./format.js";
import { DEFAULT_FOLDER, json, writeAll } from "./write.js";

/** Where the bundle of a run that has yet to start will go. */
export function shardFolder(workspace: Workspace, out: string): string {
  const folder = insideProject(workspace, out);
  refuseUnwritable(folder, "folder", `--bundle ${quote(out)}`);
  if ([MANIFEST, EVIDENCE].some((name) => existsSync(join(folder, name))))
    throw new UserError(`--bundle ${quote(out)} holds a bundle already. Remove it, or choose another folder.`);
  return folder;
}

/** Its files by their names. */
export function packShard({ store }: Workspace, run: RunRow): Map<string, string> {
  const record = shardOf(store, run.id);
  if (run.status === "running" || !record)
    throw new UserError(`${run.id} has not run its shard to the end. Wait for it with inspect, or run it again.`);
  const evidence = `${stringifyJson(evidenceOf(store, [run]))}\n`;
  const manifest = {
    format: BUNDLE_FORMAT,
    version: BUNDLE_VERSION,
    title: `${run.title} shard ${record.index}/${record.of}`,
    shard: { index: record.index, of: record.of },
    source: [],
    files: { [EVIDENCE]: sha256(evidence) },
  };
  return new Map(Object.entries({ [EVIDENCE]: evidence, [MANIFEST]: json(manifest) }));
}

/** Returns the folder, from the project root. */
export function writeShardBundle(
  workspace: Workspace,
  run: RunRow,
  out: string = join(DEFAULT_FOLDER, run.id),
): string {
  const contents = packShard(workspace, run);
  const folder = insideProject(workspace, out);
  writeAll(contents, folder, workspace.root);
  return pathFrom(workspace.root, folder) || ".";
}
