import { count } from "../../base/quote.js";
import { findingCard } from "../html/finding.js";
import { htmlPage } from "../html/page.js";
import { badge, facts, panel } from "../html/parts.js";
import { callTable, gridTable, toolTable } from "../html/tables.js";
import { lines, type Markup, markup } from "../markup.js";
import type { Report, Section } from "../report.js";
import { sectionFacts, tallyOf } from "../words.js";

function sectionOf(section: Section): Markup {
  const { standing, verdict, target, reason, details, findings, notTested, gone, tools, trials, calls } = section;
  const untested = notTested.map(
    (one) =>
      markup`<li>${badge(one.verdict, one.verdict)} <b>${one.what}</b> <span class="dim">${one.reason}</span></li>`,
  );
  const left = [
    trials.length > 0 && panel("Scenarios and faults", gridTable(section)),
    tools.length > 0 && panel("Claims against what was seen", lines(tools.map(toolTable))),
    untested.length > 0 && panel("Not tested", markup`<ul>${untested}</ul>`),
    gone.length > 0 &&
      panel("Accepted, and no longer found", markup`<ul>${gone.map((one) => markup`<li>${one}</li>`)}</ul>`),
  ].filter(Boolean);
  const right = findings.map((finding, index) => findingCard(finding, index === 0));
  return markup`<article>
<header class="${standing}">
<h1>${badge(standing, verdict.toUpperCase())} ${target}</h1>
<p class="dim">${tallyOf(section)}${section.file && ` · ${section.file}`}</p>
${[reason, ...details].map((line) => line && markup`<p>${line}</p>`)}
</header>
<div class="columns">${[left, right].map((column) => column.length > 0 && markup`<div>${lines(column)}</div>`)}</div>
${calls && panel("Calls", callTable(calls))}
${panel("Record", facts(sectionFacts(section)))}
</article>`;
}

export function render({ runs, verdict, standing }: Report): string {
  const subject = runs.length === 1 ? runs[0]?.target : count(runs.length, "run");
  const heading = runs.length > 1 && markup`<h1>${badge(standing, verdict.toUpperCase())} ${subject}</h1>`;
  return htmlPage(`${verdict.toUpperCase()} · ${subject}`, lines([heading, ...runs.map(sectionOf)]));
}
