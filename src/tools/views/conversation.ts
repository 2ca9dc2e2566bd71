import { clip, count, duration, named, quote, visible } from "../../engine/base/quote.js";
import { storedConversation } from "../../engine/capture/conversation.js";
import { storeWithCaptures } from "../../engine/capture/take-in.js";
import { type AgentCall, wentWrong } from "../../engine/model/conversation.js";
import { readSettings } from "../../engine/project/settings.js";
import { ConversationReview, reviewOf } from "../../engine/query/review.js";
import type { Context, Reply } from "../tool.js";
import { agentCallLine, nextForAgentCall } from "./agent-call.js";
import { eventRow, eventRows, eventSubject } from "./events.js";
import { chainOf, SLOW_MS } from "./recording.js";
import { NO_CONVERSATIONS, reviewListing } from "./review.js";
import { type Listing, lazyRows, type Subject, type Views } from "./view.js";

const SHOWN = 200;
const SHOWN_DIFF = 2000;

function headOf({ conversation, calls }: ConversationReview, failed: readonly AgentCall[], context: Context): Reply {
  const { id, agent, startedAt, turns, altered } = conversation;
  const started = new Date(startedAt).toISOString();
  const counts = { turns: turns.length, calls: conversation.calls.length, failed: failed.length };
  const last = failed.findLast(({ type }) => type === "mcp") ?? failed.findLast(({ type }) => type === "command");
  const next =
    last && altered === undefined ? nextForAgentCall({ id: calls.idOf(last), type: last.type }, context) : undefined;
  const chain = chainOf(conversation);
  const facts = [
    named(agent),
    count(counts.turns, "turn"),
    count(counts.calls, "call"),
    `${counts.failed} failed`,
    started,
  ];
  return {
    data: { agent, started, ...counts, ...chain.data, next },
    text: [...chain.lines, `${id}  ${facts.join(" · ")}`, ...(next ? [`Next: ${next}`] : [])].join("\n"),
  };
}

function conversationViews(review: ConversationReview, context: Context): Views {
  const { conversation, calls } = review;
  const { workspace } = context;
  const failed = conversation.calls.filter((call) => wentWrong({ outcome: calls.outcomeOf(call) }));
  const head = (): Reply => headOf(review, failed, context);
  const listing = (some: readonly AgentCall[], empty: string): Listing => ({
    head,
    empty,
    rows: lazyRows(some, (call) => {
      const item = calls.show(call, SHOWN);
      return { item: { ...item }, line: agentCallLine(item) };
    }),
  });
  const msOf = ({ ms }: AgentCall): number => ms ?? 0;
  return {
    calls: () => listing(conversation.calls, "The agent made no call."),
    failed: () => listing(failed, "No call failed."),
    slow: () =>
      listing(
        conversation.calls.filter((call) => msOf(call) >= SLOW_MS).sort((a, b) => msOf(b) - msOf(a)),
        `No call took ${duration(SLOW_MS)} or longer.`,
      ),
    repeated: () => ({
      head,
      empty: "No write was sent twice.",
      rows: lazyRows(calls.repeats(), ({ earlier, later, isUnclear: unclear }) => {
        const [item, id, after] = [calls.show(later, SHOWN), calls.idOf(earlier), calls.outcomeOf(earlier)];
        const told = `It repeats ${id} (${after})${unclear ? ", which may have taken effect" : ""}.`;
        return { item: { ...item, earlier: id, after, unclear }, line: `${agentCallLine(item)}\n  ${told}` };
      }),
    }),
    turns: () => ({
      head,
      rows: lazyRows(conversation.turns, (turn) => {
        const [started, prompt] = [review.startOf(turn), review.promptOf(turn)];
        const files = new Set(review.filesOf(turn).map(({ file }) => file)).size;
        const item = {
          n: turn.n,
          started,
          calls: turn.calls.length,
          failed: failed.filter((call) => call.turn === turn.n).length,
          files,
        };
        const facts = [
          started,
          count(item.calls, "call"),
          `${item.failed} failed`,
          count(files, "file"),
          prompt && quote(prompt),
        ];
        return {
          item: { ...item, prompt: prompt && clip(prompt, SHOWN) },
          line: `Turn ${turn.n}  ${facts.filter(Boolean).join(" · ")}`,
        };
      }),
    }),
    edits: () => ({
      head,
      empty: "No file was seen to change.",
      rows: lazyRows(
        conversation.turns.flatMap((turn) => review.filesOf(turn).map((file) => ({ ...file, turn: turn.n }))),
        ({ file, turn, call, diff }) => {
          const item = { file, turn, call, diff: diff && clip(diff, SHOWN_DIFF) };
          const lead = `${visible(file)} · turn ${turn} · ${call ?? "with no edit tool"}`;
          return { item, line: [lead, ...(item.diff?.split("\n") ?? []).map((line) => `  ${line}`)].join("\n") };
        },
      ),
    }),
    review: () => reviewListing(reviewOf(workspace, [conversation.id]), context),
    events: () => ({ head, rows: eventRows(workspace.store, conversation.id, undefined, context) }),
  };
}

/** One call, with all that its hooks told. */
function callViews({ conversation, calls }: ConversationReview, call: AgentCall, context: Context): Views {
  const item = calls.show(call, SHOWN);
  const chain = chainOf(conversation);
  const next = conversation.altered === undefined ? nextForAgentCall(item, context) : undefined;
  const events = call.events.flatMap((seq) => context.workspace.store.events.get(conversation.id, seq) ?? []);
  return {
    call: () => ({
      head: () => ({
        data: { ...item, recording: conversation.id, ...chain.data, next },
        text: [...chain.lines, agentCallLine(item), ...(next ? [`Next: ${next}`] : [])].join("\n"),
      }),
      rows: lazyRows(events, (event) => eventRow(event, context)),
    }),
    ...eventSubject(item.id, context),
  };
}

/** A conversation by its id or its host's name, or one of its calls: `rec_abc.12`. */
export const conversationSubject: Subject = (id, context) => {
  const { workspace } = context;
  const [, source = id, seq] = /^(rec_\w+)\.(\d+)$/.exec(id) ?? [];
  const conversation = storedConversation(workspace, source);
  if (!conversation) return undefined;
  const review = new ConversationReview(workspace, conversation, () => readSettings(workspace.root).sourceOfTruth);
  if (seq === undefined) return conversationViews(review, context);
  const call = conversation.calls.find((one) => one.seq === Number(seq));
  return call ? callViews(review, call, context) : eventSubject(id, context);
};

export function conversationsListing({ workspace }: Context): Listing {
  const store = storeWithCaptures(workspace);
  return {
    empty: NO_CONVERSATIONS,
    rows: (after = 0, limit) =>
      (store?.conversations.page(after, limit) ?? []).map(({ recording: id, agent, root, turns, lastAt }, index) => {
        const { calls = 0, failed = 0, startedAt = lastAt } = store?.recordings.find(id) ?? {};
        const [started, last] = [startedAt, lastAt].map((time) => new Date(time).toISOString());
        const project = root === workspace.root ? undefined : root;
        const facts = [named(agent), count(turns, "turn"), count(calls, "call"), `${failed} failed`, last, project];
        return {
          key: after + index + 1,
          item: { id, agent, turns, calls, failed, started, last, project },
          line: `${id}  ${facts.filter(Boolean).join(" · ")}`,
        };
      }),
  };
}
