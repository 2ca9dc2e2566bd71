import { visible } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import { destinationsOf, formatNamed, render, writeReports } from "../../engine/report/destination.js";
import { reportOf } from "../../engine/report/report.js";
import { tallyOf } from "../../engine/report/words.js";
import { sectionNamed } from "../../tools/report/subject.js";
import { EXIT, exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args,
  flags,
  context,
  host,
  print,
}: Invocation<{ report?: string[]; format?: string }>): Promise<number> {
  const destinations = destinationsOf(flags.report ?? [], context.workspace);
  if (flags.format !== undefined) formatNamed(flags.format);
  if (flags.json && (flags.format ?? "json") !== "json")
    throw new UserError(`Give --json or --format ${flags.format}, not both. --report FORMAT=PATH writes a file.`);
  const report = reportOf(args.map((id) => sectionNamed(id, context)));
  await writeReports(report, destinations);
  const format = flags.json ? "json" : (flags.format ?? (destinations.length === 0 ? "markdown" : undefined));
  if (format) host.stdout.write(await render(report, format));
  else {
    const lines = report.runs.flatMap((run) => [
      `${run.verdict.toUpperCase()}  ${run.target} · ${tallyOf(run)}`,
      ...(run.reason ? [run.reason] : []),
      ...run.details,
    ]);
    const wrote = `Wrote ${destinations.map(({ file }) => file).join(", ")}.`;
    print({ data: report, text: [...lines, wrote].map(visible).join("\n") });
  }
  const codes = report.runs.map(({ verdict, standing }) =>
    standing === "skipped" ? EXIT.passed : exitCodeOf(verdict),
  );
  return [EXIT.found, EXIT.inconclusive].find((code) => codes.includes(code)) ?? EXIT.passed;
}
