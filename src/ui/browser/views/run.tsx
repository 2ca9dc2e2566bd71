import type { VNode } from "preact";
import { duration } from "../../../engine/base/quote.js";
import { Badge, Block, Facts, joined, Panel, Table } from "../../../engine/report/html/parts.js";
import { ClaimsPanel, GonePanel, GridPanel, NotTestedPanel, StatePanel } from "../../../engine/report/html/tables.js";
import { trialName } from "../../../engine/report/words.js";
import { type Address, linkTo, numberIn } from "../address.js";
import type { Data } from "../api.js";
import { useQuery } from "../live.js";
import { Downloads, Empty, Loaded, Pager, Title, When } from "../widgets.js";
import { FindingList, findingLink, Progress, trialLink, Verdict } from "./run-parts.js";

/** A grid with more needs the whole width. */
const MOST_SCENARIOS_BESIDE = 2;

export function TrialVerdict({ trial }: { trial: Data<"trial">["trial"] }): VNode {
  return trial.isRunning ? <Badge tone="running">running</Badge> : <Badge tone={trial.verdict}>{trial.verdict}</Badge>;
}

function Trials({ run, after, isLive }: { run: string; after: number | undefined; isLive: boolean }): VNode {
  const rowOf = (trial: Data<"trial">["trial"]) => ({
    key: trial.id,
    cells: [
      <a key="name" href={trialLink(trial.id)}>
        {trialName(trial)}
      </a>,
      trial.scenario,
      <TrialVerdict key="verdict" trial={trial} />,
      trial.ms !== undefined && duration(trial.ms),
      !trial.isRunning && trial.reason,
    ],
  });
  return (
    <Loaded query={useQuery("trials", { run, after })}>
      {({ items, next }) => (
        <>
          {items.length === 0 ? (
            <Empty>{isLive ? "No trial has begun yet." : "It has no trials."}</Empty>
          ) : (
            <Table name="trials" head={["Trial", "Scenario", "Verdict", "Took", "Reason"]} rows={items.map(rowOf)} />
          )}
          <Pager next={next} />
        </>
      )}
    </Loaded>
  );
}

function UntestedTools({ tools }: { tools: Data<"run">["untestedTools"] }): VNode | null {
  const itemOf = ({ tool, status, error }: (typeof tools)[number]): VNode => (
    <li key={tool}>
      <code>{tool}</code>{" "}
      <span class="dim">
        {error ?? (status === "planned" ? "It has a scenario, which no fault tested." : "It was not called.")}
      </span>
    </li>
  );
  return tools.length === 0 ? null : (
    <Panel title="Tools that were not tested">
      <div class="scroll tall">
        <ul class="spaced">{tools.map(itemOf)}</ul>
      </div>
    </Panel>
  );
}

function Run({ run, after }: { run: Data<"run">; after: number | undefined }): VNode {
  const { line, id, findings, toolCount, previous } = run;
  const isLive = line.tone === "running";
  return (
    <>
      <Title>{joined([line.verdict.toUpperCase(), run.target])}</Title>
      <header class={line.tone}>
        <h1>
          <Verdict run={line} /> {run.target}
        </h1>
        <p class="dim">
          {joined([
            run.kind !== "plan" && run.kind,
            toolCount && `${toolCount.tested} of ${toolCount.of} tools`,
            run.tally,
            run.file,
          ])}{" "}
          · <When time={line.started} />
        </p>
        {[!isLive && run.reason, ...run.details].map((text) => text && <p key={text}>{text}</p>)}
        <Progress run={line} />
        {previous && !isLive && (
          <a href={linkTo("compare", "", { a: previous, b: id })}>Compare with this plan's run before</a>
        )}
        {!isLive && <Downloads id={id} formats={run.formats} hasBundle={run.isShard || findings.length === 1} />}
      </header>
      <div class={run.grid.scenarios.length > MOST_SCENARIOS_BESIDE ? undefined : "columns"}>
        <div>
          {findings.length > 0 && (
            <Panel title="Findings">
              <FindingList findings={findings} />
            </Panel>
          )}
        </div>
        <div>
          <GridPanel grid={run.grid} findings={findings} findingLink={findingLink} trialLink={trialLink} />
        </div>
      </div>
      <div class="columns">
        <div>
          <ClaimsPanel tools={run.tools} />
          <StatePanel states={run.states} />
        </div>
        <div>
          <NotTestedPanel notTested={run.notTested} />
          <UntestedTools tools={run.untestedTools} />
          <GonePanel gone={run.gone} />
        </div>
      </div>
      <Panel title="Trials">
        <Trials run={id} after={after} isLive={isLive} />
      </Panel>
      <Panel title="Record">
        <Facts pairs={[...run.facts, ["Approved by", run.approvedBy]]} />
        <details>
          <summary>The plan</summary>
          <Block>{run.plan}</Block>
        </details>
      </Panel>
    </>
  );
}

export function RunView({ id, query }: Address): VNode {
  const run = useQuery("run", { id }, ({ line, isShard }) => line.tone === "running" || isShard);
  return <Loaded query={run}>{(data) => <Run run={data} after={numberIn(query.after)} />}</Loaded>;
}
