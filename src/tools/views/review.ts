import type { JsonObject } from "../../engine/base/json.js";
import { clip, count, visible } from "../../engine/base/quote.js";
import type { ShownCall } from "../../engine/query/agent-calls.js";
import type { Review } from "../../engine/query/review.js";
import { reviewTally } from "../../engine/report/words.js";
import type { Context } from "../tool.js";
import { agentCallLine, agentCallTitle, nextForAgentCall } from "./agent-call.js";
import { type Listing, lazyRows } from "./view.js";

export const NO_CONVERSATIONS = "No conversation has been captured. shakedown connect HOST --write sets that up.";

const SHOWN = 200;
const SHOWN_DIFF = 1200;

function brief(call: ShownCall): ShownCall {
  const { input, answer, type } = call;
  const end = answer && answer.length > SHOWN ? `… ${answer.slice(-SHOWN)}` : answer;
  return { ...call, input: clip(input, SHOWN), answer: type === "command" ? end : answer && clip(answer, SHOWN) };
}

/** What a person should look at, the most suspect first. */
export function reviewRows({ sourceOfTruth, resent, failed }: Review): Array<{ item: JsonObject; line: string }> {
  return [
    ...sourceOfTruth.map(({ after, diff, otherFiles, ...spec }) => ({
      item: { kind: "source-of-truth", ...spec, after: after?.id, diff: diff && clip(diff, SHOWN_DIFF) },
      line: `source of truth  ${visible(spec.file)} · ${spec.conversation}, turn ${spec.turn}\n  ${visible(spec.summary)}`,
    })),
    ...resent.map(({ earlier, later }) => ({
      item: { kind: "resent", ...brief(later), earlier: earlier.id },
      line: `sent again  ${agentCallTitle(brief(later))} · ${earlier.id}, then ${later.id}\n  The first may have taken effect.`,
    })),
    ...failed.map((call) => ({ item: { kind: "failed", ...brief(call) }, line: agentCallLine(brief(call)) })),
  ];
}

export function reviewHead(review: Review, context: Context): { next?: string; lines: string[] } {
  const failure =
    review.failed.find(({ type }) => type === "mcp") ?? review.failed.find(({ type }) => type === "command");
  const lead = `${count(review.conversations.length, "conversation")} · ${reviewTally(review).join(" · ")}`;
  return {
    next: failure && nextForAgentCall(failure, context),
    lines: review.conversations.length === 0 ? [NO_CONVERSATIONS] : [lead, ...review.notes],
  };
}

export function reviewListing(review: Review, context: Context): Listing {
  const rows = reviewRows(review);
  const { next, lines } = reviewHead(review, context);
  const { conversations, sourceOfTruth, resent, failed, notes } = review;
  const counts = { sourceOfTruth: sourceOfTruth.length, resent: resent.length, failed: failed.length };
  return {
    head: () => ({
      data: { conversations: conversations.map(({ id }) => id), counts, notes, next },
      text: [...lines, ...(next ? [`Next: ${next}`] : [])].join("\n"),
    }),
    rows: lazyRows(rows, (row) => row),
    empty: "Nothing stands out.",
  };
}
