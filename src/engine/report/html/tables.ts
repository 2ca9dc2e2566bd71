import { duration } from "../../base/quote.js";
import type { ToolSummary } from "../../model/summary.js";
import { claimsOf } from "../claims.js";
import { type Cell, gridOf } from "../grid.js";
import { type Content, type Markup, markup } from "../markup.js";
import type { ReportedCall, Section } from "../report.js";
import { badge, table } from "./parts.js";

export function gridTable(section: Section): Markup {
  const { scenarios, rows } = gridOf(section);
  const cellOf = (cell: Cell | undefined): Content => {
    if (!cell) return markup`<span class="dim" title="The plan has no such trial.">·</span>`;
    const finding = section.findings.find(({ id }) => cell.findings.includes(id));
    const shown = markup`<span title="${cell.reasons.join(" ")}">${badge(cell.status, cell.text)}</span>`;
    return finding ? markup`${shown} <a href="#${finding.id}">${finding.check}</a>` : shown;
  };
  return table(
    ["", ...scenarios],
    rows.map(({ name, cells }) => [name, ...cells.map(cellOf)]),
  );
}

export function toolTable(tool: ToolSummary): Markup {
  return table(
    [markup`<code>${tool.tool}</code>`, "Claimed", "Seen"],
    claimsOf(tool).map(({ property, claimed, seen, standing }) => [
      property,
      claimed ? "yes" : "–",
      badge(standing, seen),
    ]),
  );
}

/** A call that was answered has passed no test, so none is green. */
export function callTable(calls: readonly ReportedCall[]): Markup {
  const rows = calls.map(({ id, at, title, outcome, ms, faults, answer }) => [
    markup`<span id="${id}" title="${id}">${duration(at)}</span>`,
    markup`<code>${title}</code>`,
    [
      badge(
        ["ok", "listening"].includes(outcome) ? "skipped" : outcome.endsWith("error") ? "fail" : "inconclusive",
        outcome,
      ),
      faults.map((fault) => markup` <span class="badge acted">${fault}</span>`),
    ],
    ms !== undefined && duration(ms),
    markup`<code>${answer}</code>`,
  ]);
  return markup`<div class="calls">${table(["At", "Request", "Outcome", "Took", "Answer"], rows)}</div>`;
}
