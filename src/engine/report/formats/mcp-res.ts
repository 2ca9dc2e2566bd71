import { isContainer } from "../../base/json.js";
import { bundleOf } from "../mcp-res/bundle.js";
import { privateIn } from "../mcp-res/privacy.js";
import { LIMITS } from "../mcp-res/schema.js";
import { signed } from "../mcp-res/signature.js";
import { cannotTell, toldRun } from "../mcp-res/told-run.js";
import { validateEvidence } from "../mcp-res/validate.js";
import type { Report, Sources } from "../report.js";
import { render as jsonReport, jsonText } from "./json.js";

const valuesIn = (value: unknown): number =>
  isContainer(value) ? Object.values(value).reduce((sum: number, item) => sum + valuesIn(item), 1) : 1;

export function render(report: Report, { store, signingKey, environment = {} }: Sources): string {
  const bundle = bundleOf(toldRun(report, store), jsonReport(report));
  const found = privateIn(bundle, environment);
  if (found) throw cannotTell(`The privacy scan found ${found}. Rename that server, scenario or file.`);
  const document = signingKey ? signed(bundle, signingKey) : bundle;
  const checked = validateEvidence(document);
  if ("defects" in checked) throw cannotTell(`The run does not fit the format. ${checked.defects.at(-1)?.message}`);
  if (valuesIn(document) > LIMITS.values)
    throw cannotTell("It has more trials than one file may hold. Run fewer rounds.");
  return jsonText(document);
}
