// What agents did. All that was captured goes in as text, and never into an address or a class.
import { type ComponentChildren, type Context, createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import { count } from "../../base/quote.js";
import { wentWrong } from "../../model/conversation.js";
import type { Review, ReviewedConversation, ReviewedSpec, ReviewedTurn } from "../../query/review.js";
import { reviewTally } from "../words.js";
import { Badge, Block, joined, Panel } from "./parts.js";
import { CallRow, Clock, Difference, FileRow } from "./review-rows.js";

/** In the lists at the top. The others are folded. */
const MOST_UNFOLDED = 8;

/** What differs between the page that `review` writes and the UI. */
export interface ReviewFrame {
  /** The address of the element with this id. */
  link(id: string): string;
  /** Shows a list that may be long. Each item's key is its id. */
  Long(props: { items: VNode[]; wrap(some: VNode[]): ComponentChildren }): ComponentChildren;
}

export const REVIEW_FRAME: Context<ReviewFrame> = createContext<ReviewFrame>({
  link: (id) => `#${id}`,
  Long: ({ items, wrap }) => wrap(items),
});

const steps = (rows: VNode[]): VNode => <ol class="steps">{rows}</ol>;
const cards = (some: VNode[]): VNode[] => some;

function Folded({ items, wrap }: { items: VNode[]; wrap(some: VNode[]): ComponentChildren }): VNode {
  const { Long } = useContext(REVIEW_FRAME);
  const rest = items.slice(MOST_UNFOLDED);
  return (
    <>
      {wrap(items.slice(0, MOST_UNFOLDED))}
      {rest.length > 0 && (
        <details>
          <summary>{rest.length} more</summary>
          <Long items={rest} wrap={wrap} />
        </details>
      )}
    </>
  );
}

function SpecCard({ file, summary, diff, after, insteadOfCode, conversation, turn }: ReviewedSpec): VNode {
  const { link } = useContext(REVIEW_FRAME);
  return (
    <div class={`card ${insteadOfCode ? "fail" : "inconclusive"}`}>
      <h3>
        <code>{file}</code> {insteadOfCode && <Badge tone="fail">instead of the code</Badge>}
      </h3>
      <p>
        {summary}{" "}
        <a href={link(`${conversation}-${turn}`)}>
          Turn {turn} of {conversation}
        </a>
      </p>
      {after && steps([<CallRow key={after.id} call={after} home={link(after.id)} />])}
      <Difference diff={diff} />
    </div>
  );
}

function ResentCard({ earlier, later }: Review["resent"][number]): VNode {
  const { link } = useContext(REVIEW_FRAME);
  return (
    <div class="card inconclusive">
      <p>
        The first may have taken effect. Look for it twice in the data of <b>{later.server ?? "its server"}</b>.
      </p>
      {steps([earlier, later].map((call) => <CallRow key={call.id} call={call} home={link(call.id)} />))}
    </div>
  );
}

function Turn({ id, turn, isOpen }: { id: string; turn: ReviewedTurn; isOpen: boolean }): VNode {
  const { Long } = useContext(REVIEW_FRAME);
  const { n, started, prompt, files, calls } = turn;
  const failed = calls.filter(wentWrong).length;
  return (
    <details class="turn" open={isOpen}>
      <summary>
        Turn {n}{" "}
        <span class="dim">
          <Clock time={started} /> ·{" "}
          {joined([count(calls.length, "call"), count(new Set(files.map(({ file }) => file)).size, "file")])}
        </span>{" "}
        {failed > 0 && <Badge tone="fail">{failed} failed</Badge>}{" "}
        <span class="dim prompt">{prompt?.split("\n")[0]?.slice(0, 120)}</span>
      </summary>
      <div id={`${id}-${n}`}>
        {prompt && <h3>Prompt</h3>}
        {prompt && <Block>{prompt}</Block>}
        {files.length > 0 && <h3>Files</h3>}
        {files.length > 0 && <Long items={files.map((file, at) => <FileRow key={at} {...file} />)} wrap={steps} />}
        {calls.length > 0 && <h3>Calls</h3>}
        {calls.length > 0 && <Long items={calls.map((call) => <CallRow key={call.id} call={call} />)} wrap={steps} />}
      </div>
    </details>
  );
}

function Conversation({ id, agent, started, turns, isFirst }: ReviewedConversation & { isFirst: boolean }): VNode {
  return (
    <section>
      <h2>
        {agent}{" "}
        <span class="dim">
          <time dateTime={started}>{started.slice(0, 16).replace("T", " ")} UTC</time> · {id}
        </span>
      </h2>
      {turns.map((turn) => (
        <Turn key={turn.n} id={id} turn={turn} isOpen={isFirst && turn === turns.at(-1)} />
      ))}
    </section>
  );
}

export function ReviewBody({ review }: { review: Review }): VNode {
  const { link } = useContext(REVIEW_FRAME);
  const { sourceOfTruth, resent, failed, conversations, notes } = review;
  const isSuspect = sourceOfTruth.some(({ insteadOfCode }) => insteadOfCode);
  const isQuiet = sourceOfTruth.length + resent.length + failed.length === 0;
  return (
    <div class="review">
      <header class={isSuspect ? "fail" : isQuiet ? "skipped" : "inconclusive"}>
        <h1>What the agents did</h1>
        {conversations.length === 0 ? (
          <p>
            No conversation has been captured. <code>shakedown connect HOST --write</code> sets that up.
          </p>
        ) : (
          <>
            <p>{joined([count(conversations.length, "conversation"), ...reviewTally(review)])}</p>
            {notes.map((note) => (
              <p key={note} class="dim">
                {note}
              </p>
            ))}
          </>
        )}
      </header>
      {sourceOfTruth.length > 0 && (
        <Panel title="The source of truth changed">
          <Folded items={sourceOfTruth.map((spec, at) => <SpecCard key={at} {...spec} />)} wrap={cards} />
        </Panel>
      )}
      {resent.length > 0 && (
        <Panel title="Sent again after an unclear outcome">
          <Folded items={resent.map((pair, at) => <ResentCard key={at} {...pair} />)} wrap={cards} />
        </Panel>
      )}
      {failed.length > 0 && (
        <Panel title="What failed">
          <Folded
            items={failed.map((call, at) => <CallRow key={at} call={call} home={link(call.id)} />)}
            wrap={steps}
          />
        </Panel>
      )}
      {conversations.map((conversation, at) => (
        <Conversation key={conversation.id} {...conversation} isFirst={at === 0} />
      ))}
    </div>
  );
}
