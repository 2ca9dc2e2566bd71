// GitHub's Markdown, for a job summary or a comment.
import { count, duration, visible } from "../../base/quote.js";
import { claimsOf } from "../claims.js";
import { gridOf } from "../grid.js";
import type { CiStatus, Report, ReportedFinding, Section } from "../report.js";
import { findingFacts, levelOf, placeOf, sectionFacts, tallyOf } from "../words.js";

const MOST_CALLS = 500;
const MARKS: Record<CiStatus, string> = { pass: "✅", fail: "❌", inconclusive: "⚠️", skipped: "➖" };
/** Addresses, mentions, references and emoji are made from plain text, whatever was escaped. Only code is spared. */
const LIVE = /@|:\/\/|www\.|#\d|GH-\d|:[\w+-]+:/i;

/** Text that stays text in a paragraph, a heading, a list or a table's cell. */
function text(value: unknown): string {
  return visible(String(value))
    .trim()
    .replace(/[\w.+:/@#-]+|[\\`*[\]<>&|~$!]/g, (piece) => {
      if (LIVE.test(piece)) return `\`${piece}\``;
      return piece === "`" ? "&#96;" : piece.replace(/[\\*_[\]<>&|~$!#]/g, "\\$&");
    })
    .replace(/^(\d*)([-+=.)])/, "$1\\$2");
}

function table(head: readonly string[], rows: readonly string[][]): string {
  const all = [head, head.map(() => "---"), ...rows];
  return rows.length > 0 ? all.map((cells) => `| ${cells.join(" | ")} |`).join("\n") : "";
}

const list = (items: readonly string[]): string => items.map((item) => `- ${item}`).join("\n");
const part = (title: string, body: string): string[] => (body ? [`### ${title}`, body] : []);

function findingBlocks(finding: ReportedFinding): string[] {
  const title = [`${levelOf(finding)}: ${finding.check}`, placeOf(finding), finding.id].filter(Boolean).join(" · ");
  const facts = findingFacts(finding).map(([label, value]) => `**${label}:** ${text(value)}`);
  return [`### ${text(title)}`, text(finding.summary), list(facts)];
}

function gridTable(section: Section): string {
  const { scenarios, rows } = gridOf(section);
  return table(
    ["Fault", ...scenarios.map(text)],
    rows.map(({ name, cells }) => [
      text(name),
      ...cells.map((cell) => (cell ? `${MARKS[cell.status]} ${cell.text}` : "")),
    ]),
  );
}

function toolTable({ tools }: Section): string {
  const rows = tools.map((tool) => ({ name: tool.tool, claims: claimsOf(tool) }));
  return table(
    ["Tool", ...(rows[0]?.claims ?? []).map(({ property }) => property)],
    rows.map(({ name, claims }) => [
      text(name),
      ...claims.map(({ seen, claimed, standing }) => `${MARKS[standing]} ${text(seen)}${claimed ? " (claimed)" : ""}`),
    ]),
  );
}

function callTable({ calls = [] }: Section): string {
  const rows = calls
    .slice(0, MOST_CALLS)
    .map(({ title, outcome, ms, faults, answer }) =>
      [title, outcome, ms === undefined ? "" : duration(ms), faults.join(", "), answer].map(text),
    );
  const more = calls.length - MOST_CALLS;
  return `${table(["Request", "Outcome", "Time", "Faults", "Answer"], rows)}${more > 0 ? `\n\nThe html and json reports have ${count(more, "more request")}.` : ""}`;
}

function blocksOf(section: Section): string[] {
  const { standing, verdict, target, reason = "", details, findings, notTested, gone } = section;
  return [
    `## ${MARKS[standing]} ${text(`${verdict.toUpperCase()} · ${target}`)}`,
    ...[tallyOf(section), reason, ...details].map(text),
    ...findings.flatMap(findingBlocks),
    ...part("Trials", gridTable(section)),
    ...part("Tools: what was seen", toolTable(section)),
    ...part("Calls", callTable(section)),
    ...part("Not tested", list(notTested.map((one) => text(`${one.what} (${one.verdict}): ${one.reason}`)))),
    ...part("Accepted, and no longer found", list(gone.map(text))),
    ...part("Record", list(sectionFacts(section).map(([label, value]) => `**${label}:** ${text(value)}`))),
  ];
}

export function render({ runs, standing, verdict }: Report): string {
  const head =
    runs.length > 1 ? `# ${MARKS[standing]} ${text(verdict.toUpperCase())} · ${count(runs.length, "run")}` : "";
  return `${[head, ...runs.flatMap(blocksOf)].filter(Boolean).join("\n\n")}\n`;
}
