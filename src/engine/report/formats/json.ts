import { stringifyJson } from "../../base/json.js";
import { visible } from "../../base/quote.js";
import { VERSION } from "../../base/version.js";
import type { Report } from "../report.js";
import { countsOf } from "../words.js";

/** Within a version, fields are only ever added. */
const REPORT_VERSION = 1;

/** JSON that parses to the same strings, and hides nothing from someone who prints it. */
export function jsonText(value: unknown): string {
  return `${stringifyJson(value, null, 2).split("\n").map(visible).join("\n")}\n`;
}

export function render({ runs, ...report }: Report): string {
  return jsonText({
    format: "shakedown-report",
    version: REPORT_VERSION,
    shakedown: VERSION,
    ...report,
    runs: runs.map((run) => ({ ...run, counts: countsOf(run.trials) })),
  });
}
