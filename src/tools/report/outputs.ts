import { rmSync } from "node:fs";
import type { Context } from "../tool.js";

/** What `run` and `verify` write besides their reply. */
export interface Outputs {
  /** The files that are run, in order. No report may overwrite one, and one that did not get its turn is reported. */
  files: readonly string[];
  /** Each is `FORMAT=PATH`. */
  reports?: readonly string[];
  /** The file of the key that signs an MCP-RES report. */
  sign?: string;
  /** The folder for a shard's evidence. */
  bundle?: string;
}

/**
 * Checks where the reports and the bundle go, does the work, and writes them for the runs whose ids it pushed.
 * They are written after a signal too: an earlier run's passing report must not stand for this one. For that reason
 * too, a format that refuses leaves no file.
 */
export async function withOutputs<T>(
  { files, reports, sign, bundle }: Outputs,
  { workspace, signal }: Context,
  work: (runs: string[]) => Promise<T>,
): Promise<T> {
  if (!reports && sign === undefined && bundle === undefined) return work([]);
  const [{ destinationsOf, signingKeyFor, sourcesOf, writeReports }, { shardFolder, writeShardBundle }] =
    await Promise.all([import("../../engine/report/destination.js"), import("../../engine/jobs/bundle/shard.js")]);
  const destinations = destinationsOf(reports ?? [], workspace, files, sign);
  const key = await signingKeyFor(
    sign,
    destinations.map(({ format }) => format),
    workspace.root,
  );
  const folder = bundle === undefined ? undefined : shardFolder(workspace, bundle);
  const runs: string[] = [];
  signal.addEventListener("abort", () => runs.push(...workspace.live.keys()), { once: true });
  const write = async (unfinished?: string): Promise<void> => {
    await Promise.allSettled([...workspace.live.values()].map(({ done }) => done));
    const rows = [...new Set(runs)].flatMap((id) => workspace.store.runs.get(id) ?? []);
    if (rows.length === 0) return;
    const [{ runSection }, { reportOf, unfinishedSection }] = await Promise.all([
      import("./run.js"),
      import("../../engine/report/report.js"),
    ]);
    if (folder && rows[0]) writeShardBundle(workspace, rows[0], folder);
    const left =
      unfinished === undefined ? [] : files.slice(rows.length).map((file) => unfinishedSection(file, unfinished));
    const report = reportOf([...rows.map((row) => runSection(workspace.store, row)), ...left]);
    const refused = await writeReports(report, destinations, sourcesOf(workspace, key));
    for (const { path } of refused) rmSync(path, { force: true });
    if (refused[0] && unfinished === undefined) throw refused[0].refusal;
  };
  const outcome = await work(runs).catch(async (error: unknown) => {
    await write(
      signal.aborted ? "The command was interrupted." : "The command ended with an error; its output says why.",
    );
    throw error;
  });
  await write();
  return outcome;
}
