import { visible } from "../engine/base/quote.js";
import {
  destinationsOf,
  formatNamed,
  render,
  signingKeyFor,
  sourcesOf,
  writeReports,
} from "../engine/report/destination.js";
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
  /** The file of the key that signs an MCP-RES report. */
  sign?: string;
}

export async function report({ ids, reports, format, sign }: ReportInput, context: Context): Promise<Reply<Report>> {
  const { workspace } = context;
  const destinations = destinationsOf(reports, workspace, [], sign);
  if (format !== undefined) formatNamed(format);
  const key = await signingKeyFor(sign, [format ?? "", ...destinations.map((one) => one.format)], workspace.root);
  const data = reportOf(ids.map((id) => sectionNamed(id, context)));
  const sources = sourcesOf(workspace, key);
  const [refused] = await writeReports(data, destinations, sources);
  if (refused) throw refused.refusal;
  if (format !== undefined) return { data, text: await render(data, format, sources) };
  const lines = data.runs.flatMap((run) => [
    `${run.verdict.toUpperCase()}  ${run.target} · ${tallyOf(run)}`,
    ...(run.reason ? [run.reason] : []),
    ...run.details,
  ]);
  const wrote = `Wrote ${destinations.map(({ file }) => file).join(", ")}.`;
  return { data, text: [...lines, wrote].map(visible).join("\n") };
}
