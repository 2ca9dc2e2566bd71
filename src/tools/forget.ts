import { count, named } from "../engine/base/quote.js";
import { type Forgotten, forget, type Kept, type Selection } from "../engine/proxy/record/forget.js";
import type { Context, Reply } from "./tool.js";

const line = ({ id, kind, name, startedAt, root }: Kept): string =>
  `  ${id}  ${root ? "conversation" : kind} · ${named(name)} · ${new Date(startedAt).toISOString()}`;

export function forgetEvidence(selection: Selection, { workspace }: Context): Reply<Forgotten & { dryRun: boolean }> {
  const { dryRun = false } = selection;
  const result = forget(workspace, selection);
  const { removed, live, freedBytes, problem } = result;
  const amounts = ["recording", "run"]
    .map((noun) => count(removed.filter((one) => one.kind === noun).length, noun))
    .join(" and ");
  const lines = [
    dryRun ? `Would forget ${amounts}.` : `Forgot ${amounts}, and freed ${Math.round(freedBytes / 1024)} KiB.`,
    ...removed.map(line),
    ...(live.length > 0 ? ["Still being written, and so kept. Stop them first:", ...live.map(line)] : []),
    ...(problem ? [`The file could not be shrunk; new evidence will use the room. ${problem}`] : []),
  ];
  return { data: { ...result, dryRun }, text: lines.join("\n") };
}
