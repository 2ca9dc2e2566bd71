// SARIF 2.1.0. A log with no results reads as clean, so a run that is inconclusive is a result too.
import { type JsonObject, sha256 } from "../../base/json.js";
import { clip, visible } from "../../base/quote.js";
import { VERSION } from "../../base/version.js";
import { locate } from "../location.js";
import type { Report, ReportedFinding, Section, Sources } from "../report.js";
import { ruleNamed } from "../rules.js";
import { findingFacts, placeOf, verdictText } from "../words.js";
import { jsonText } from "./json.js";

/** GitHub takes 1024 characters of a description, which escapes may lengthen. */
const LONGEST_DESCRIPTION = 500;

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

function locationOf({ section: { file, target }, finding }: Entry, root: string): JsonObject {
  const { path, region } = locate(root, file, finding?.scenario);
  const uri = path
    .split("/")
    .map((part) => encodeURIComponent(visible(part)))
    .join("/");
  return {
    physicalLocation: { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, region },
    logicalLocations: [{ name: visible(finding?.scenario ?? target) }],
  };
}

function ruleOf(id: string): JsonObject {
  const { description, help } = ruleNamed(id);
  return {
    id,
    shortDescription: message([clip(id, LONGEST_DESCRIPTION)]),
    fullDescription: message([clip(description, LONGEST_DESCRIPTION)]),
    help: message([description, help]),
    properties: { tags: ["reliability"] },
  };
}

export function render({ runs, verdict }: Report, { root }: Sources): string {
  const all = runs.flatMap(entriesOf);
  // GitHub opens an alert for every result, suppressed or not. So an accepted finding is a notification instead.
  const accepted = all.filter(({ finding }) => finding?.accepted !== undefined);
  const entries = all.filter(({ finding }) => finding?.accepted === undefined);
  const rules = [...new Set(entries.map(({ rule }) => rule))];
  const propertiesOf = ({ section, finding }: Entry): JsonObject => ({
    run: section.id,
    finding: finding?.id,
    fault: finding?.fault,
  });
  const results = entries.map((entry) => {
    const { rule, level, text, fingerprint } = entry;
    return {
      ruleId: rule,
      ruleIndex: rules.indexOf(rule),
      level,
      message: message(text),
      locations: [locationOf(entry, root)],
      partialFingerprints: { "shakedown/v1": fingerprint, primaryLocationLineHash: sha256(fingerprint).slice(0, 32) },
      properties: propertiesOf(entry),
    };
  });
  const notes = [
    ...runs.flatMap(({ notTested }) =>
      notTested.map(({ what, verdict: why, reason }) => ({
        level: why === "skipped" ? "note" : "warning",
        message: message([`Not tested: ${what}. ${reason}`]),
      })),
    ),
    ...accepted.map((entry) => ({
      level: "note",
      message: message([`An accepted finding of ${entry.rule}.`, ...entry.text]),
      properties: { ...propertiesOf(entry), fingerprint: entry.fingerprint, accepted: entry.finding?.accepted },
    })),
  ];
  const driver = { name: "Shakedown", version: VERSION, rules: rules.map(ruleOf) };
  const executionSuccessful = runs.every(({ standing }) => standing !== "inconclusive");
  return jsonText({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver },
        invocations: [{ executionSuccessful, toolExecutionNotifications: notes }],
        columnKind: "utf16CodeUnits",
        results,
        properties: { verdict },
      },
    ],
  });
}
