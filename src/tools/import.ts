import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Tags } from "../../store/recordings.js";
import { count, named, visible } from "../engine/base/quote.js";
import { UserError } from "../engine/base/user-error.js";
import { importBundles } from "../engine/jobs/bundle/import.js";
import { missingText } from "../engine/jobs/shard/group.js";
import { readTags } from "../engine/proxy/record/tags.js";
import { importVcr } from "../engine/proxy/vcr/import.js";
import { callText } from "./reply.js";
import type { Context, Reply } from "./tool.js";

/** Brings a bundle, a folder of bundles or a .vcr file into the store. `name` and `tags` are for a recording. */
export function importPath(
  { path, name, tags }: { path: string; name?: string; tags?: string[] },
  context: Context,
): Reply {
  const isFolder = statSync(resolve(context.workspace.root, path), { throwIfNoEntry: false })?.isDirectory();
  if (!isFolder) return fromVcr(path, name ?? basename(path, ".vcr"), readTags(tags), context);
  if (name || tags)
    throw new UserError(
      `--${name ? "name" : "tag"} goes with a .vcr file. A bundle's runs keep their ids; leave it out.`,
    );
  return fromBundles(path, context);
}

function fromVcr(file: string, name: string, tags: Tags | undefined, context: Context): Reply {
  const { id, calls } = importVcr(context.workspace, file, name, tags);
  const next = callText(context, "inspect", { id });
  return {
    data: { id, recording: id, name, calls, next },
    text: `Imported ${count(calls, "tool call")} as ${id}, named ${named(name)}.\nNext: ${next}`,
  };
}

function fromBundles(folder: string, context: Context): Reply {
  const { runs, checked, manifest: file, shards: { newest, group } = {} } = importBundles(context.workspace, folder);
  const next = group
    ? `${callText(context, "report", { id: newest })} reports the shards as one run.`
    : `${callText(context, "inspect", { id: runs[0]?.run })}, or ${callText(context, "plan", { file })} to review a replay.`;
  const lines = [
    `The hashes of ${count(checked, "file")} match. Nothing was run, and no approval came with it.`,
    ...runs.map(({ run, kind, findings, added, verified }) =>
      [
        run,
        kind,
        added ? "imported" : "already here",
        ...findings,
        ...(verified ? [] : ["(its evidence hash cannot be checked)"]),
      ].join("  "),
    ),
    ...(group ? [missingText(group) ?? `The store has every shard of ${group.of}.`, ...group.passedOver] : []),
    `Next: ${next}`,
  ];
  const shards = group && { of: group.of, missing: group.missing };
  return { data: { runs, checked, shards, next }, text: lines.map(visible).join("\n") };
}
