// Files for the browser to save. They are made in memory, and nothing is written in the project.
import { zipSync } from "fflate";
import { z } from "zod/v3";
import { packShard } from "../engine/jobs/bundle/shard.js";
import { packBundle } from "../engine/jobs/bundle/write.js";
import { summaryOf } from "../engine/query/run.js";
import { unknownId } from "../tools/follow.js";
import { report } from "../tools/report.js";
import { route, storedId } from "./route.js";

export interface Download {
  name: string;
  bytes: Uint8Array;
}

const ENDINGS: Record<string, string> = { junit: "junit.xml", markdown: "md", "mcp-res": "mcp-res.json" };

export const DOWNLOADS = {
  report: route({ id: storedId, format: z.string().max(40) }, async ({ id, format }, context): Promise<Download> => {
    const { text } = await report({ ids: [id], reports: [], format }, context);
    return { name: `${id}.${ENDINGS[format] ?? format}`, bytes: Buffer.from(text) };
  }),
  bundle: route({ id: storedId }, async ({ id }, context): Promise<Download> => {
    const { workspace } = context;
    const run = workspace.existingStore?.runs.get(id);
    if (!run && !workspace.existingStore?.findings.get(id)) throw unknownId(id, context);
    const contents =
      summaryOf(run).shard && run ? packShard(workspace, run) : (await packBundle(workspace, id, [])).contents;
    const files = [...contents].map(([path, content]) => [`${id}/${path}`, Buffer.from(content)]);
    return { name: `${id}.zip`, bytes: zipSync(Object.fromEntries(files)) };
  }),
};
