import type { ComponentChildren, VNode } from "preact";
import { Badge, joined, Panel, type Tone } from "../../../engine/report/html/parts.js";
import { type Address, linkTo, numberIn } from "../address.js";
import type { Data } from "../api.js";
import { once, useQuery } from "../live.js";
import { Empty, Loaded, Pager, Title, When } from "../widgets.js";

type Decision = Data<"approval">["decision"];

const DECISIONS: Record<NonNullable<Decision>, [Tone, string]> = {
  asked: ["inconclusive", "waiting"],
  "host-declined": ["inconclusive", "waiting"],
  approved: ["running", "approved"],
  declined: ["fail", "declined"],
  used: ["skipped", "approval used"],
};

export function DecisionBadge({ decision, by }: { decision: Decision; by?: string }): VNode {
  if (decision === "approved" && by === "client") return <Badge tone="inconclusive">agent only</Badge>;
  const [tone, word] = decision ? DECISIONS[decision] : (["skipped", "not approved"] as const);
  return <Badge tone={tone}>{word}</Badge>;
}

interface Line {
  title?: string;
  kind?: string;
  isolated?: boolean;
  decision?: Decision;
  by?: string;
  problem?: string;
}

function PlanItem(props: { line: Line; name: string; link: string; children?: ComponentChildren }): VNode {
  const { line, name, link, children } = props;
  return (
    <li>
      <span class="verdict">
        {line.problem ? <Badge tone="fail">cannot run</Badge> : <DecisionBadge decision={line.decision} by={line.by} />}
      </span>
      <div>
        <a href={link}>{name}</a> <span class="dim">{joined([line.kind, line.title !== name && line.title])}</span>{" "}
        {line.isolated === false && <Badge tone="fail">real data</Badge>}
        {line.problem && <p class="dim">{line.problem}</p>}
      </div>
      {children}
    </li>
  );
}

function Waiting({ items, next }: Data<"waiting">): VNode | null {
  return items.length === 0 ? null : (
    <Panel title="An agent is waiting for your approval">
      <ol class="list">
        {items.map(({ digest, at, ...line }) => (
          <PlanItem
            key={digest}
            line={line}
            name={line.title ?? digest.slice(0, 12)}
            link={linkTo("plan", "", { digest })}
          >
            <When time={at} />
          </PlanItem>
        ))}
      </ol>
      <Pager next={next} name="waiting" />
    </Panel>
  );
}

export function PlansView({ query }: Address): VNode {
  const waiting = useQuery("waiting", { after: numberIn(query.waiting) });
  const plans = useQuery("plans", { after: numberIn(query.after) }, once);
  return (
    <>
      <Title>Plans</Title>
      {(waiting.data || waiting.failure) && <Loaded query={waiting}>{(data) => <Waiting {...data} />}</Loaded>}
      <section>
        <h1>Plans in this project</h1>
        <Loaded query={plans}>
          {({ items, next, isCut }) => (
            <>
              {items.length === 0 && (
                <Empty>
                  No plan or regression is among its JSON files.{" "}
                  <code>shakedown check --out plan.json -- node server.js</code> writes one.
                </Empty>
              )}
              <ol class="list">
                {items.map(({ file, ...line }) => (
                  <PlanItem key={file} line={line} name={file} link={linkTo("plan", "", { file })} />
                ))}
              </ol>
              {isCut && <p class="dim">The project has too many files to look through them all.</p>}
              <Pager next={next} />
            </>
          )}
        </Loaded>
      </section>
    </>
  );
}
