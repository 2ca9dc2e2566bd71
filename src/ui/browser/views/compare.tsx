import type { VNode } from "preact";
import { joined, Panel } from "../../../engine/report/html/parts.js";
import { GridPanel } from "../../../engine/report/html/tables.js";
import { type Address, linkTo } from "../address.js";
import type { Data } from "../api.js";
import { useQuery } from "../live.js";
import { Alert, Empty, Loaded, Title, When } from "../widgets.js";
import { FindingList, findingLink, Progress, trialLink, Verdict } from "./run-parts.js";

type Compared = Data<"compare">;

const HEADINGS: Record<Compared["changes"][number]["change"], [title: string, meaning: string]> = {
  new: ["New", "Only the candidate has these."],
  gone: ["Gone", "The candidate tried what showed these, and they did not show."],
  notTested: [
    "Not tested",
    "The base has these, and the candidate did not try what would show them, or could not have shown them.",
  ],
  unchanged: ["Unchanged", "Both have these."],
};

function Head({ part, run }: { part: string; run: Compared["a"] }): VNode {
  return (
    <header class={run.line.tone}>
      <h2>
        <span class="dim">{part}</span> <Verdict run={run.line} /> <a href={linkTo("run", run.id)}>{run.target}</a>
      </h2>
      <p class="dim">
        {joined([run.tally, run.id])} · <When time={run.line.started} />
      </p>
      <Progress run={run.line} />
    </header>
  );
}

function Comparison({ a, b, changes, weakened }: Compared): VNode {
  const groups = Object.entries(HEADINGS).map(([name, [title, meaning]]) => {
    const findings = changes.filter(({ change }) => change === name).map(({ finding }) => finding);
    return { title, meaning, findings };
  });
  return (
    <>
      <h1>
        {groups.map(({ title, findings }) => `${findings.length} ${title.toLowerCase()}`).join(", ")}{" "}
        <a class="dim" href={linkTo("compare", "", { a: b.id, b: a.id })}>
          Swap the two
        </a>
      </h1>
      <div class="columns">
        <div>
          <Head part="Base" run={a} />
        </div>
        <div>
          <Head part="Candidate" run={b} />
        </div>
      </div>
      {weakened.map((text) => (
        <Alert key={text}>{text}</Alert>
      ))}
      {changes.length === 0 && <Empty>Neither run has a finding.</Empty>}
      {groups.map(
        ({ title, meaning, findings }) =>
          findings.length > 0 && (
            <Panel
              key={title}
              title={
                <>
                  {title} <span class="dim">{meaning}</span>
                </>
              }
            >
              <FindingList findings={findings} />
            </Panel>
          ),
      )}
      <div class="columns">
        {[a, b].map(({ id, grid, findings }, side) => (
          <div key={side}>
            <GridPanel
              title={`${side === 0 ? "Base" : "Candidate"} ${id}`}
              {...{ grid, findings, findingLink, trialLink }}
            />
          </div>
        ))}
      </div>
    </>
  );
}

export function CompareView({ query: { a = "", b = "" } }: Address): VNode {
  const compared = useQuery("compare", { a, b }, (data) => [data.a, data.b].some(({ line }) => line.progress));
  return (
    <>
      <Title>Two runs</Title>
      {a && b ? (
        <Loaded query={compared}>{(data) => <Comparison {...data} />}</Loaded>
      ) : (
        <Empty>
          Tick two of <a href={linkTo("runs")}>the runs</a> to compare them.
        </Empty>
      )}
    </>
  );
}
