import { visible } from "../engine/base/quote.js";
import { destinationsOf, formatNamed, render, writeReports } from "../engine/report/destination.js";
import { type Report, reportOf } from "../engine/report/report.js";
import { tallyOf } from "../engine/report/words.js";
import { sectionNamed } from "./report/subject.js";
import type { Context, Reply } from "./tool.js";

export interface ReportInput {
  /** Runs, digests and recordings. */
  ids: readonly string[];
  /** The files to write, each as `FORMAT=PATH`. */
  reports: readonly string[];
  /** With this, the reply's text is the whole report in that format. Without, it is a summary. */
  format?: string;
}

export async function report({ ids, reports, format }: ReportInput, context: Context): Promise<Reply<Report>> {
  const destinations = destinationsOf(reports, context.workspace);
  if (format !== undefined) formatNamed(format);
  const data = reportOf(ids.map((id) => sectionNamed(id, context)));
  await writeReports(data, destinations, context.workspace);
  if (format !== undefined) return { data, text: await render(data, format, context.workspace) };
  const lines = data.runs.flatMap((run) => [
    `${run.verdict.toUpperCase()}  ${run.target} · ${tallyOf(run)}`,
    ...(run.reason ? [run.reason] : []),
    ...run.details,
  ]);
  const wrote = `Wrote ${destinations.map(({ file }) => file).join(", ")}.`;
  return { data, text: [...lines, wrote].map(visible).join("\n") };
}
