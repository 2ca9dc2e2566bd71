// How runs and findings are listed, in whichever view.
import type { ComponentChildren, VNode } from "preact";
import { count, duration } from "../../../engine/base/quote.js";
import { FindingTitle } from "../../../engine/report/html/finding.js";
import { Badge, joined } from "../../../engine/report/html/parts.js";
import type { ReportedFinding } from "../../../engine/report/report.js";
import type { RunLine } from "../../views/runs.js";
import { linkTo } from "../address.js";
import { act } from "../api.js";
import { useQuery } from "../live.js";
import { Alert, Button, Empty, Loaded, useDoing, When } from "../widgets.js";

const MOST_LATEST = 5;

export const findingLink = (id: string): string => linkTo("finding", id);
export const trialLink = (id: string): string => linkTo("trial", id);

export function Verdict({ run }: { run: RunLine }): VNode {
  return <Badge tone={run.tone}>{run.verdict.toUpperCase()}</Badge>;
}

/** Nothing, once the run has ended. */
export function Progress({ run }: { run: RunLine }): VNode | null {
  const doing = useDoing();
  if (!run.progress) return null;
  const { done, total, doing: told, leftMs } = run.progress;
  return (
    <div class="row">
      {total ? <progress aria-label="Trials" value={done} max={total} /> : <progress aria-label="Trials" />}
      <span class="dim">{joined([told, leftMs !== undefined && `about ${Math.ceil(leftMs / 1000)} s left`])}</span>
      <Button doing={doing} work={() => act("stop", { run: run.id })}>
        Stop
      </Button>
      {doing.failure && <Alert>{doing.failure.message}</Alert>}
    </div>
  );
}

export function RunList({ runs, lead }: { runs: readonly RunLine[]; lead?(run: RunLine): ComponentChildren }): VNode {
  return (
    <ol class="list">
      {runs.map((run) => (
        <li key={run.id}>
          {lead?.(run)}
          <span class="verdict">
            <Verdict run={run} />
          </span>
          <div>
            <a href={linkTo("run", run.id)}>{run.target}</a>{" "}
            <span class="dim">
              {joined([
                run.kind !== "plan" && run.kind,
                run.file,
                !run.progress && count(run.trials, "trial"),
                run.errors > 0 && count(run.errors, "error"),
                run.warnings > 0 && count(run.warnings, "warning"),
                run.accepted > 0 && `${run.accepted} accepted`,
                ["stopped", "interrupted"].includes(run.status) && run.status,
                duration(run.ms),
                run.id,
              ])}
            </span>
            {run.checks.length > 0 && <p class="checks">{run.checks.join(", ")}</p>}
            <Progress run={run} />
          </div>
          <When time={run.started} />
        </li>
      ))}
    </ol>
  );
}

/** The latest runs that a search finds, as they go on. */
export function LatestRuns({ text, kind }: { text: string; kind?: string }): VNode {
  return (
    <Loaded query={useQuery("runs", { text, kind })}>
      {({ items }) => (
        <>
          {items.length === 0 ? <Empty>It has not been run.</Empty> : <RunList runs={items.slice(0, MOST_LATEST)} />}
          {items.length > MOST_LATEST && <a href={linkTo("runs", "", { text, kind })}>All its runs</a>}
        </>
      )}
    </Loaded>
  );
}

export function FindingList({ findings }: { findings: readonly ReportedFinding[] }): VNode {
  return (
    <ul class="spaced">
      {findings.map((finding) => (
        <li key={finding.id}>
          <FindingTitle finding={finding}>
            <a href={findingLink(finding.id)}>
              <b>{finding.check}</b>
            </a>
          </FindingTitle>
          <p>{finding.summary}</p>
        </li>
      ))}
    </ul>
  );
}

export function RunLink({ run }: { run: RunLine }): VNode {
  return (
    <p class="dim">
      In <a href={linkTo("run", run.id)}>{joined([run.target, run.id])}</a> <When time={run.started} />
    </p>
  );
}
