import type { VNode } from "preact";
import { count, duration } from "../../../engine/base/quote.js";
import { FindingTitle } from "../../../engine/report/html/finding.js";
import { Badge, Facts, joined, Panel } from "../../../engine/report/html/parts.js";
import { CallTable, NotTestedPanel } from "../../../engine/report/html/tables.js";
import { findingFacts } from "../../../engine/report/words.js";
import { type Address, linkTo, linkWith, numberIn } from "../address.js";
import type { Data, InputOf, Queries } from "../api.js";
import { useQuery } from "../live.js";
import { Choice, Downloads, Empty, Loaded, Pager, Title, When } from "../widgets.js";
import { ChosenFrames } from "./evidence.js";

const FILTERS: Array<[string, string]> = [
  ["", "all calls"],
  ["failed", "failed"],
  ["unanswered", "unanswered"],
  ["slow", "slow"],
];

export function RecordingsView({ query }: Address): VNode {
  const itemOf = (one: Data<"recordings">["items"][number]): VNode => (
    <li key={one.id}>
      <span class="verdict">
        <Badge tone={one.status === "recording" ? "running" : one.status === "finished" ? "skipped" : "inconclusive"}>
          {one.status}
        </Badge>
      </span>
      <div>
        <a href={linkTo(one.isConversation ? "review" : "recording", one.id)}>{one.name}</a>{" "}
        <span class="dim">
          {joined([
            one.mode,
            count(one.calls, "tool call"),
            ...Object.entries(one.tags ?? {}).map((tag) => tag.join("=")),
            one.id,
          ])}
        </span>{" "}
        {one.failed > 0 && <Badge tone="fail">{one.failed} failed</Badge>}
      </div>
      <When time={one.startedAt} />
    </li>
  );
  return (
    <section>
      <Title>Recordings</Title>
      <h1>Recordings</h1>
      <Loaded query={useQuery("recordings", { after: numberIn(query.after) })}>
        {({ items, next }) => (
          <>
            {items.length === 0 && (
              <Empty>
                No recordings yet. <code>shakedown wrap</code> puts a recording proxy between a host and its server.
              </Empty>
            )}
            <ol class="list">{items.map(itemOf)}</ol>
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </section>
  );
}

function Recording({ data, chosen }: { data: Data<"recording">; chosen: number | undefined }): VNode {
  const { section, total, next, events, facts, formats } = data;
  const { id, standing, verdict, target, reason, details, findings, notTested, calls = [], ms } = section;
  const numbers = events[calls.findIndex((call) => call.id === `${id}.${chosen}`)];
  return (
    <>
      <Title>{target}</Title>
      <header class={standing}>
        <h1>
          <Badge tone={standing}>{verdict.toUpperCase()}</Badge> {target}
        </h1>
        <p class="dim">{joined([count(total, "request"), duration(ms)])}</p>
        {[reason, ...details].map((text) => text && <p key={text}>{text}</p>)}
        <Downloads id={id} formats={formats} />
      </header>
      {findings.map((finding) => (
        <Panel key={finding.id} title={<FindingTitle finding={finding} />}>
          <p>{finding.summary}</p>
          <Facts pairs={findingFacts(finding)} />
        </Panel>
      ))}
      <NotTestedPanel notTested={notTested} />
      <Panel title="Calls">
        <div class="row">
          <Choice label="Show" name="only" options={FILTERS} />
        </div>
        <div class="columns">
          <div>
            {calls.length === 0 ? (
              <Empty>There is no such call.</Empty>
            ) : (
              <CallTable calls={calls} link={(call) => linkWith({ event: call.split(".")[1] })} />
            )}
            <Pager next={next} />
          </div>
          <div>{chosen !== undefined && <ChosenFrames stream={id} numbers={numbers ?? [chosen]} />}</div>
        </div>
      </Panel>
      <Panel title="Record">
        <Facts pairs={facts} />
      </Panel>
    </>
  );
}

export function RecordingView({ id, query }: Address): VNode {
  const only = query.only as InputOf<Queries["recording"]>["only"];
  const recording = useQuery("recording", { id, only, after: numberIn(query.after) }, ({ isLive }) => isLive);
  return <Loaded query={recording}>{(data) => <Recording data={data} chosen={numberIn(query.event)} />}</Loaded>;
}
