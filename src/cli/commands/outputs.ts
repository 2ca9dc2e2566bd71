// What `run` and `verify` write besides their reply.
import type { Invocation } from "../invocation.js";

export interface OutputFlags {
  report?: string[];
  bundle?: string;
}

/**
 * Checks where the reports and the bundle go, does the work, and writes them for the runs whose ids it pushed.
 * They are written after a signal too: an earlier run's passing report must not stand for this one.
 */
export async function withOutputs(
  { args, flags, context }: Invocation<OutputFlags>,
  work: (runs: string[]) => Promise<number>,
): Promise<number> {
  if (!flags.report && flags.bundle === undefined) return work([]);
  const { workspace, signal } = context;
  const [{ destinationsOf, writeReports }, { shardFolder, writeShardBundle }] = await Promise.all([
    import("../../engine/report/destination.js"),
    import("../../engine/jobs/bundle/shard.js"),
  ]);
  const destinations = destinationsOf(flags.report ?? [], workspace, args);
  const folder = flags.bundle === undefined ? undefined : shardFolder(workspace, flags.bundle);
  const runs: string[] = [];
  signal.addEventListener("abort", () => runs.push(...workspace.live.keys()), { once: true });
  const write = async (unfinished?: string): Promise<void> => {
    await Promise.allSettled([...workspace.live.values()].map(({ done }) => done));
    const rows = [...new Set(runs)].flatMap((id) => workspace.store.runs.get(id) ?? []);
    if (rows.length === 0) return;
    const [{ runSection }, { reportOf, unfinishedSection }] = await Promise.all([
      import("../../tools/report/run.js"),
      import("../../engine/report/report.js"),
    ]);
    if (folder && rows[0]) writeShardBundle(workspace, rows[0], folder);
    const left =
      unfinished === undefined ? [] : args.slice(rows.length).map((file) => unfinishedSection(file, unfinished));
    await writeReports(reportOf([...rows.map((row) => runSection(workspace.store, row)), ...left]), destinations);
  };
  const code = await work(runs).catch(async (error: unknown) => {
    await write(
      signal.aborted ? "The command was interrupted." : "The command ended with an error; its output says why.",
    );
    throw error;
  });
  await write();
  return code;
}
