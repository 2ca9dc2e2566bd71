// SARIF 2.1.0. A log with no results reads as clean, so a run that is inconclusive is a result too.
import { type JsonObject, sha256 } from "../../base/json.js";
import { visible } from "../../base/quote.js";
import { VERSION } from "../../base/version.js";
import type { Report, ReportedFinding, Section } from "../report.js";
import { findingFacts, placeOf, verdictText } from "../words.js";
import { jsonText } from "./json.js";

interface Entry {
  rule: string;
  level: string;
  text: string[];
  fingerprint: string;
  section: Section;
  finding?: ReportedFinding;
}

/** In a message, brackets make a link and braces a placeholder. */
function message(text: readonly string[]): JsonObject {
  const plain = (line: string): string =>
    visible(line)
      .replace(/\\+[[\]]?|[[\]]/g, (run) => (run.endsWith("\\") ? run : run.replace(/./g, "\\$&")))
      .replace(/[{}]/g, "$&$&");
  return { text: text.map(plain).join("\n") };
}

function entriesOf(section: Section): Entry[] {
  const own = (rule: string, level: string, text: string[]): Entry => ({
    rule,
    level,
    text,
    section,
    fingerprint: `${rule}:${section.target}:${section.file}`,
  });
  const entries = section.findings.map((finding): Entry => {
    const facts = findingFacts(finding).map(([label, text]) => `${label}: ${text}`);
    const text = [[placeOf(finding), finding.summary].filter(Boolean).join(": "), ...facts];
    return { rule: finding.check, level: finding.level, text, fingerprint: finding.fingerprint, section, finding };
  });
  const inconclusive = section.notTested.flatMap(({ what, verdict, reason }) =>
    verdict === "inconclusive" ? `Not tested: ${what}. ${reason}` : [],
  );
  if (section.standing === "inconclusive")
    return [...entries, own("inconclusive", "error", [verdictText(section), ...inconclusive])];
  const isShown = entries.some(({ level, finding }) => level === "error" && finding?.accepted === undefined);
  if (section.standing === "fail" && !isShown) entries.push(own("failed", "error", [verdictText(section)]));
  if (section.standing === "skipped") entries.push(own("not-judged", "note", [verdictText(section)]));
  return inconclusive.length > 0 ? [...entries, own("inconclusive", "warning", inconclusive)] : entries;
}

function locationOf({ section: { file, target }, finding }: Entry): JsonObject {
  const uri = file
    ?.split("/")
    .map((part) => encodeURIComponent(visible(part)))
    .join("/");
  return {
    physicalLocation: uri && { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, region: { startLine: 1 } },
    logicalLocations: [{ name: visible(finding?.scenario ?? target) }],
  };
}

export function render({ runs, verdict }: Report): string {
  const entries = runs.flatMap(entriesOf);
  const rules = [...new Set(entries.map(({ rule }) => rule))];
  const results = entries.map((entry) => {
    const { rule, level, text, fingerprint, section, finding } = entry;
    const justification = finding?.accepted;
    return {
      ruleId: rule,
      ruleIndex: rules.indexOf(rule),
      level,
      message: message(text),
      locations: [locationOf(entry)],
      partialFingerprints: { "shakedown/v1": fingerprint, primaryLocationLineHash: sha256(fingerprint).slice(0, 32) },
      suppressions: justification === undefined ? undefined : [{ kind: "external", status: "accepted", justification }],
      properties: { run: section.id, finding: finding?.id, fault: finding?.fault },
    };
  });
  const notes = runs.flatMap(({ notTested }) =>
    notTested.map(({ what, verdict: why, reason }) => ({
      level: why === "skipped" ? "note" : "warning",
      message: message([`Not tested: ${what}. ${reason}`]),
    })),
  );
  const driver = {
    name: "Shakedown",
    version: VERSION,
    rules: rules.map((id) => ({ id, shortDescription: message([id]), properties: { tags: ["reliability"] } })),
  };
  const executionSuccessful = runs.every(({ standing }) => standing !== "inconclusive");
  return jsonText({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver },
        invocations: [{ executionSuccessful, toolExecutionNotifications: notes }],
        results,
        properties: { verdict },
      },
    ],
  });
}
