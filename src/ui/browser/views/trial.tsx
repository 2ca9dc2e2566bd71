import type { VNode } from "preact";
import { count } from "../../../engine/base/quote.js";
import { joined, Panel, Table } from "../../../engine/report/html/parts.js";
import { frameTitle, timeText } from "../../../engine/report/html/timeline.js";
import { trialName } from "../../../engine/report/words.js";
import { type Address, linkWith, numberIn } from "../address.js";
import type { Data } from "../api.js";
import { useQuery } from "../live.js";
import { Loaded, Pager, Title } from "../widgets.js";
import { Evidence } from "./evidence.js";
import { TrialVerdict } from "./run.js";
import { FindingList, RunLink } from "./run-parts.js";

function GoToEvent({ total }: { total: number }): VNode {
  const go = (event: SubmitEvent): void => {
    event.preventDefault();
    const number = Number(new FormData(event.target as HTMLFormElement).get("number"));
    location.assign(linkWith({ after: number - 1 }));
  };
  return (
    <form class="row" onSubmit={go}>
      <span class="dim">{count(total, "event")}</span>
      <input type="number" name="number" required min={1} max={total} aria-label="Event number" placeholder="Number" />
      <button type="submit">Go</button>
    </form>
  );
}

function Events({ stream, after }: { stream: string; after: number | undefined }): VNode {
  const rowOf = (frame: Data<"events">["items"][number]) => ({
    key: frame.seq,
    cells: [
      frame.seq,
      timeText(frame.at),
      <a key="title" href={linkWith({ event: frame.seq })}>
        {frameTitle(frame)}
      </a>,
      <code key="body">{frame.body}</code>,
    ],
  });
  return (
    <Loaded query={useQuery("events", { stream, after })}>
      {({ items, next, total }) => (
        <>
          <GoToEvent total={total} />
          <Table name="events" head={["No.", "At", "Event", "Body"]} rows={items.map(rowOf)} />
          <Pager next={next} />
        </>
      )}
    </Loaded>
  );
}

export function TrialView({ id, query }: Address): VNode {
  return (
    <Loaded query={useQuery("trial", { id }, ({ run }) => run.tone === "running")}>
      {({ trial, run, findings, picture }) => (
        <>
          <Title>{joined([trialName(trial), run.target])}</Title>
          <header class={trial.isRunning ? "running" : trial.verdict}>
            <h1>
              <TrialVerdict trial={trial} /> {trialName(trial)} <span class="dim">{joined([trial.scenario, id])}</span>
            </h1>
            {!trial.isRunning && findings.length === 0 && trial.reason && <p>{trial.reason}</p>}
            <RunLink run={run} />
          </header>
          {findings.length > 0 && (
            <Panel title="Findings">
              <FindingList findings={findings} />
            </Panel>
          )}
          <Panel title="Timeline">
            <Evidence picture={picture} chosen={numberIn(query.event)} />
          </Panel>
          {picture && (
            <Panel title="Events">
              <Events stream={id} after={numberIn(query.after)} />
            </Panel>
          )}
        </>
      )}
    </Loaded>
  );
}
