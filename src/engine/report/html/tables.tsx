import type { VNode } from "preact";
import { duration } from "../../base/quote.js";
import type { NotTested, StateSummary, ToolSummary } from "../../model/summary.js";
import { claimsOf } from "../claims.js";
import type { Cell, Grid } from "../grid.js";
import type { CiStatus, ReportedCall, ReportedFinding } from "../report.js";
import { stateLines } from "../state-lines.js";
import { Badge, Panel, Table } from "./parts.js";

const MOST_REASONS = 3;

export interface GridProps {
  title?: string;
  grid: Grid;
  findings: readonly ReportedFinding[];
  findingLink(id: string): string;
  trialLink?(id: string): string;
}

function GridCell({ cell, findings, findingLink, trialLink }: GridProps & { cell: Cell }): VNode {
  const own = findings.filter(({ id }) => cell.findings.includes(id));
  // An accepted error is listed last, and is still what the cell's word is about.
  const finding = own.find(({ level }) => level === "error") ?? own[0];
  const badge = <Badge tone={cell.isRunning ? "running" : cell.status}>{cell.text}</Badge>;
  return (
    <span class="cell" title={cell.reasons.slice(0, MOST_REASONS).join(" ") || undefined}>
      {trialLink && cell.trial ? <a href={trialLink(cell.trial)}>{badge}</a> : badge}{" "}
      {finding && <a href={findingLink(finding.id)}>{finding.check}</a>}
    </span>
  );
}

export function GridPanel(props: GridProps): VNode | null {
  const { scenarios, rows } = props.grid;
  const none = (
    <span class="dim" title="The plan has no such trial.">
      ·
    </span>
  );
  const shown = rows.map(({ name, cells }) => ({
    key: name,
    cells: [name, ...cells.map((cell, column) => (cell ? <GridCell key={column} {...props} cell={cell} /> : none))],
  }));
  return rows.length === 0 ? null : (
    <Panel title={props.title ?? "Scenarios and faults"}>
      <Table name="grid" head={["Fault", ...scenarios]} rows={shown} />
    </Panel>
  );
}

export function ClaimsPanel({ tools }: { tools: readonly ToolSummary[] }): VNode | null {
  const rowsOf = (tool: ToolSummary) =>
    claimsOf(tool).map(({ property, claimed, seen, standing }) => ({
      key: property,
      cells: [
        property,
        claimed ? "yes" : "–",
        <Badge key="seen" tone={standing}>
          {seen}
        </Badge>,
      ],
    }));
  return tools.length === 0 ? null : (
    <Panel title="Claims against what was seen">
      {tools.map((tool) => (
        <Table
          key={tool.tool}
          name="claims"
          head={[<code key="tool">{tool.tool}</code>, "Claimed", "Seen"]}
          rows={rowsOf(tool)}
        />
      ))}
    </Panel>
  );
}

export function NotTestedPanel({ notTested }: { notTested: readonly NotTested[] }): VNode | null {
  return notTested.length === 0 ? null : (
    <Panel title="Not tested">
      <ul class="spaced">
        {notTested.map(({ verdict, what, reason }, index) => (
          <li key={index}>
            <Badge tone={verdict}>{verdict}</Badge> <b>{what}</b> <span class="dim">{reason}</span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

/** A pass holds only for these models. */
export function StatePanel({ states = [] }: { states?: readonly StateSummary[] }): VNode | null {
  return states.length === 0 ? null : (
    <Panel title="What the state was held to">
      <ul class="spaced">
        {states.map(stateLines).map(([first, ...more]) => (
          <li key={first}>
            {first} <span class="dim">{more.join(" ")}</span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function GonePanel({ gone }: { gone: readonly string[] }): VNode | null {
  return gone.length === 0 ? null : (
    <Panel title="Accepted, and no longer found">
      <ul class="spaced">
        {gone.map((fingerprint) => (
          <li key={fingerprint}>{fingerprint}</li>
        ))}
      </ul>
    </Panel>
  );
}

/** A call that was answered has passed no test, so none is green. */
const toneOf = (outcome: string): CiStatus =>
  ["ok", "listening"].includes(outcome) ? "skipped" : outcome.endsWith("error") ? "fail" : "inconclusive";

export function CallTable({ calls, link }: { calls: readonly ReportedCall[]; link?(id: string): string }): VNode {
  const rows = calls.map(({ id, at, title, outcome, ms, faults, answer }) => ({
    key: id,
    cells: [
      <span key="at" id={id} title={id}>
        {duration(at)}
      </span>,
      <code key="request">{link ? <a href={link(id)}>{title}</a> : title}</code>,
      <span key="outcome">
        <Badge tone={toneOf(outcome)}>{outcome}</Badge>
        {faults.map((fault) => [
          " ",
          <Badge key={fault} tone="acted">
            {fault}
          </Badge>,
        ])}
      </span>,
      ms !== undefined && duration(ms),
      <code key="answer">{answer}</code>,
    ],
  }));
  return <Table name="calls" head={["At", "Request", "Outcome", "Took", "Answer"]} rows={rows} />;
}
