import type { VNode } from "preact";
import { count } from "../../../engine/base/quote.js";
import { Badge, joined, Panel } from "../../../engine/report/html/parts.js";
import { type Address, linkTo, numberIn } from "../address.js";
import type { Data } from "../api.js";
import { once, useQuery } from "../live.js";
import { Choice, Empty, Loaded, Pager, Title, whenText } from "../widgets.js";

const factsOf = ({ server, tools, enforcedFor }: Data<"locks">["items"][number]): string =>
  joined([server, count(tools, "tool"), enforcedFor.length > 0 && `enforced for ${enforcedFor.join(", ")}`]);

export function LocksView({ query }: Address): VNode {
  return (
    <section>
      <Title>Locks</Title>
      <h1>Locks</h1>
      <Loaded query={useQuery("locks", { after: numberIn(query.after) }, once)}>
        {({ items, next }) => (
          <>
            {items.length === 0 && (
              <Empty>
                This project has no lock file. <code>shakedown lock server.lock.json -- node server.js</code> keeps what
                a server tells the model, so that a change shows.
              </Empty>
            )}
            <ol class="list">
              {items.map((lock) => (
                <li key={lock.file}>
                  <div>
                    <a href={linkTo("lock", "", { file: lock.file })}>{lock.file}</a>{" "}
                    <span class="dim">{factsOf(lock)}</span>
                  </div>
                </li>
              ))}
            </ol>
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </section>
  );
}

function Drift({ file, against }: { file: string; against: string }): VNode {
  return (
    <Loaded query={useQuery("drift", { file, against }, once)}>
      {(changes) =>
        changes.length === 0 ? (
          <Empty>No drift: the name, instructions and tools were as they are locked.</Empty>
        ) : (
          <ol class="list">
            {changes.map(({ breaking, kind, risk, summary }, index) => (
              <li key={index}>
                <span class="verdict">
                  <Badge tone={breaking ? "fail" : "inconclusive"}>{breaking ? "breaking" : "changed"}</Badge>
                </span>
                <div>
                  <b>{kind}</b> <span class="dim">{risk} risk</span>
                  <p>{summary}</p>
                </div>
              </li>
            ))}
          </ol>
        )
      }
    </Loaded>
  );
}

function Lock({ lock, chosen }: { lock: Data<"lock">; chosen: string | undefined }): VNode {
  const { file, candidates } = lock;
  const against = chosen ?? candidates.find(({ isOfServer }) => isOfServer)?.id;
  const options = candidates.map(({ id, title, startedAt }): [string, string] => [
    id,
    joined([title, whenText(startedAt), id]),
  ]);
  return (
    <>
      <Title>{file}</Title>
      <header>
        <h1>{file}</h1>
        <p class="dim">{factsOf(lock)}</p>
        <p>
          This compares it with what a run or a recording saw. To ask the server itself:{" "}
          <code>shakedown diff {file} -- COMMAND</code>
        </p>
      </header>
      <Panel title="Drift">
        {options.length > 0 && (
          <div class="row">
            <Choice
              label="Against"
              name="against"
              value={against ?? ""}
              options={against ? options : [["", "choose one"], ...options]}
            />
          </div>
        )}
        {against ? (
          <Drift file={file} against={against} />
        ) : (
          <Empty>No recent run or recording is of this server.</Empty>
        )}
      </Panel>
    </>
  );
}

export function LockView({ query: { file = "", against } }: Address): VNode {
  return <Loaded query={useQuery("lock", { file }, once)}>{(lock) => <Lock lock={lock} chosen={against} />}</Loaded>;
}
