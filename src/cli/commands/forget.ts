import { count, named } from "../../engine/base/quote.js";
import { forget, type Kept } from "../../engine/proxy/record/forget.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

interface Flags {
  name?: string[];
  olderThan?: string;
  only?: "recordings" | "runs";
  dryRun?: boolean;
}

const line = ({ id, kind, name, startedAt }: Kept): string =>
  `  ${id}  ${kind} · ${named(name)} · ${new Date(startedAt).toISOString()}`;

export async function execute({ args, flags, context, print }: Invocation<Flags>): Promise<number> {
  const { name = [], olderThan, only, dryRun = false } = flags;
  const kind = only && (only === "runs" ? "run" : "recording");
  const result = forget(context.workspace, { names: [...args, ...name], olderThan, kind, dryRun });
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
  print({ data: { ...result, dryRun }, text: lines.join("\n") });
  return live.some(({ id }) => args.includes(id)) ? EXIT.usage : EXIT.passed;
}
