import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { count } from "../../../engine/base/quote.js";
import { Badge, joined } from "../../../engine/report/html/parts.js";
import { REVIEW_FRAME, ReviewBody, type ReviewFrame } from "../../../engine/report/html/review.js";
import { type Address, currentAddress, linkTo, linkWith, numberIn } from "../address.js";
import type { Data } from "../api.js";
import { once, useQuery } from "../live.js";
import { Empty, Loaded, Pager, Title, When } from "../widgets.js";

const AT_A_TIME = 50;

export function ConversationsView({ query }: Address): VNode {
  const itemOf = ({
    id,
    agent,
    turns,
    calls,
    failed,
    lastAt,
    project,
  }: Data<"conversations">["items"][number]): VNode => (
    <li key={id}>
      <div>
        <a href={linkTo("review", id)}>{agent}</a>{" "}
        <span class="dim">{joined([count(turns, "turn"), count(calls, "call"), project, id])}</span>{" "}
        {failed > 0 && <Badge tone="fail">{failed} failed</Badge>}
      </div>
      <When time={lastAt} />
    </li>
  );
  return (
    <section>
      <Title>Conversations</Title>
      <h1>Conversations</h1>
      <Loaded query={useQuery("conversations", { after: numberIn(query.after) })}>
        {({ items, next }) => (
          <>
            {items.length === 0 ? (
              <Empty>
                No conversation has been captured. <code>shakedown connect HOST --write</code> sets that up.
              </Empty>
            ) : (
              <p>
                <a href={linkTo("review")}>Review the latest together</a>
              </p>
            )}
            <ol class="list">{items.map(itemOf)}</ol>
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </section>
  );
}

/** Shows a list bit by bit, and always as far as the item that the address names. */
function Long({ items, wrap }: Parameters<ReviewFrame["Long"]>[0]): ComponentChildren {
  const [wanted, setWanted] = useState(AT_A_TIME);
  const { at } = currentAddress().query;
  const shown = Math.max(wanted, items.findIndex(({ key }) => key === at) + 1);
  return (
    <>
      {wrap(items.slice(0, shown))}
      {shown < items.length && (
        <div class="row">
          <button type="button" onClick={() => setWanted(2 * shown)}>
            Show more
          </button>
          <span class="dim">
            {shown} of {items.length}
          </span>
        </div>
      )}
    </>
  );
}

function reveal(id: string): void {
  const element = document.getElementById(id);
  for (let fold = element?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
  element?.setAttribute("tabindex", "-1");
  element?.focus();
}

export function ReviewView({ id, query: { at } }: Address): VNode {
  const review = useQuery("review", { id: id || undefined }, once);
  useLayoutEffect(() => {
    if (at && review.data) reveal(at);
  }, [at, review.data]);
  return (
    <REVIEW_FRAME.Provider value={{ link: (element) => linkWith({ at: element }), Long }}>
      <Title>Review</Title>
      <Loaded query={review}>{(data) => <ReviewBody review={data} />}</Loaded>
    </REVIEW_FRAME.Provider>
  );
}
