import { z } from "zod/v3";
import { count, visible } from "../engine/base/quote.js";
import { UserError } from "../engine/base/user-error.js";
import { MANIFEST } from "../engine/jobs/bundle/format.js";
import { summaryOf } from "../engine/query/run.js";
import { callText } from "./reply.js";
import { defineTool } from "./tool.js";

const MOST_LISTED = 20;

export const bundle = defineTool({
  name: "bundle",
  title: "Bundle an investigation",
  description:
    "Writes a folder that replays a finding elsewhere: its regression, minimized input, code and chosen evidence, with hashes. Runs nothing.",
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  input: z
    .object({
      id: z.string().min(1).describe("A finding or a run"),
      out: z.string().min(1).optional().describe("A folder in the project"),
      files: z.array(z.string().min(1)).optional().describe("More project files to carry"),
    })
    .strict(),
  output: z.object({ folder: z.string(), replay: z.string() }).passthrough(),
  async handle({ id, out, files = [] }, { workspace }) {
    const run = workspace.existingStore?.runs.get(id);
    if (run && summaryOf(run).shard) {
      if (files.length > 0)
        throw new UserError(`${id} is a shard, whose bundle carries no files. Leave them out, or name a finding.`);
      const { writeShardBundle } = await import("../engine/jobs/bundle/shard.js");
      const folder = writeShardBundle(workspace, run, out);
      const replay = callText({ surface: "cli", workspace }, "import", { file: folder });
      const text = `Wrote the bundle ${folder}: the evidence of the shard ${id}. Where the run is reported: ${replay}`;
      return { data: { folder, manifest: `${folder}/${MANIFEST}`, runs: [id], replay }, text: visible(text) };
    }
    const { writeBundle } = await import("../engine/jobs/bundle/write.js");
    const { source, ...written } = await writeBundle(workspace, id, out, files);
    const { folder, digest, minimized, runs, notes } = written;
    const manifest = `${folder}/${MANIFEST}`;
    const replay = callText({ surface: "cli", workspace }, "verify", { file: manifest, approve: digest });
    const listed = source.slice(0, MOST_LISTED);
    if (source.length > MOST_LISTED) listed.push(`and ${source.length - MOST_LISTED} more, which the manifest lists`);
    const lines = [
      `Wrote the bundle ${folder}: the ${minimized ? "minimized " : ""}regression and evidence from ${count(runs.length, "run")}.`,
      ...(source.length > 0 ? [`Code: ${listed.join(", ")}.`] : []),
      ...notes,
      `Replay: ${replay}`,
    ];
    return { data: { ...written, manifest, source: listed, replay }, text: lines.map(visible).join("\n") };
  },
});
