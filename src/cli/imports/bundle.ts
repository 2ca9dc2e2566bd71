import { resolve } from "node:path";
import { importEvidence } from "../../engine/bundle/evidence.js";
import { documentIn, EVIDENCE, MANIFEST, readBundle } from "../../engine/bundle/format.js";
import { Refusal } from "../../engine/refusal.js";
import { count, visible } from "../../engine/text/quote.js";
import { callText } from "../../tools/reply.js";
import type { Reply } from "../../tools/tool.js";
import type { Invocation } from "../invocation.js";

export async function importBundle(path: string, { flags, context }: Invocation<{ name?: string }>): Promise<Reply> {
  if (flags.name) throw new Refusal("--name goes with a .vcr file. A bundle's runs keep their ids; leave it out.");
  const { workspace } = context;
  const bundle = readBundle(resolve(workspace.root, path), path);
  const runs = importEvidence(() => workspace.store, documentIn(bundle, EVIDENCE), `The evidence of ${path}`);
  const file = `${path.replace(/\/$/, "")}/${MANIFEST}`;
  const next = `${callText(context, "inspect", { id: runs[0]?.run })}, or ${callText(context, "plan", { file })} to review a replay.`;
  const lines = [
    `The hashes of ${count(bundle.contents.size, "file")} match. Nothing was run, and no approval came with it.`,
    ...runs.map(({ run, kind, findings, added }) =>
      [run, kind, added ? "imported" : "already here", ...findings].join("  "),
    ),
    `Next: ${next}`,
  ];
  return { data: { runs, checked: bundle.contents.size, next }, text: lines.map(visible).join("\n") };
}
