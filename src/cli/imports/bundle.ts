import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { count, visible } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import { importEvidence } from "../../engine/jobs/bundle/evidence.js";
import { documentIn, EVIDENCE, MANIFEST, readBundle } from "../../engine/jobs/bundle/format.js";
import { groupOf, missingText } from "../../engine/jobs/shard/group.js";
import { callText } from "../../tools/reply.js";
import type { Reply } from "../../tools/tool.js";
import type { Invocation } from "../invocation.js";

/** The folder itself, or the bundles directly in it, as a download of CI artifacts leaves them. */
function bundlesIn(root: string, path: string): string[] {
  const isBundle = (at: string): boolean => [MANIFEST, EVIDENCE].some((name) => existsSync(resolve(root, at, name)));
  const inner = isBundle(path) ? [] : readdirSync(resolve(root, path)).map((name) => join(path, name));
  return inner.some(isBundle) ? inner.filter(isBundle).sort() : [path];
}

export async function importBundle(path: string, { flags, context }: Invocation<{ name?: string }>): Promise<Reply> {
  if (flags.name) throw new UserError("--name goes with a .vcr file. A bundle's runs keep their ids; leave it out.");
  const { workspace } = context;
  const bundles = bundlesIn(workspace.root, path).map((at) => ({ at, ...readBundle(resolve(workspace.root, at), at) }));
  const documents = bundles.map((one) => ({ document: documentIn(one, EVIDENCE), what: `The evidence of ${one.at}` }));
  const runs = importEvidence(() => workspace.store, documents);
  const checked = bundles.reduce((sum, { contents }) => sum + contents.size, 0);
  const newest = runs
    .flatMap(({ run }) => workspace.store.runs.get(run) ?? [])
    .sort((a, b) => b.startedAt - a.startedAt)[0];
  const group = bundles.some(({ manifest }) => manifest.shard) && newest ? groupOf(workspace.store, newest) : undefined;
  const file = `${bundles[0]?.at.replace(/\/$/, "")}/${MANIFEST}`;
  const next = group
    ? `${callText(context, "report", { id: newest?.id })} reports the shards as one run.`
    : `${callText(context, "inspect", { id: runs[0]?.run })}, or ${callText(context, "plan", { file })} to review a replay.`;
  const lines = [
    `The hashes of ${count(checked, "file")} match. Nothing was run, and no approval came with it.`,
    ...runs.map(({ run, kind, findings, added }) =>
      [run, kind, added ? "imported" : "already here", ...findings].join("  "),
    ),
    ...(group ? [missingText(group) ?? `The store has every shard of ${group.of}.`, ...group.passedOver] : []),
    `Next: ${next}`,
  ];
  const shards = group && { of: group.of, missing: group.missing };
  return { data: { runs, checked, shards, next }, text: lines.map(visible).join("\n") };
}
