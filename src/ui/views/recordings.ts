// What was recorded and captured: the proxy's traffic, and agents' conversations.
import { z } from "zod/v3";
import { withoutTerminalCodes } from "../../engine/base/visible-strings.js";
import { CONVERSATION_MODE, storeWithCaptures } from "../../engine/capture/take-in.js";
import type { Call } from "../../engine/model/recording.js";
import { hasFailed, isUnanswered, latencyOf } from "../../engine/protocol/recorded-calls.js";
import { storedRecording } from "../../engine/proxy/record/recording.js";
import { reviewOf } from "../../engine/query/review.js";
import { FORMATS } from "../../engine/report/list.js";
import { sectionFacts } from "../../engine/report/words.js";
import { unknownId } from "../../tools/follow.js";
import { recordingSection } from "../../tools/report/recording.js";
import { eventsOfCall, SLOW_MS } from "../../tools/views/recording.js";
import { after, PAGE, pageOf, route, sliceOf, storedId } from "../route.js";

const FILTERS = {
  failed: hasFailed,
  unanswered: isUnanswered,
  slow: (call: Call): boolean => (latencyOf(call) ?? 0) >= SLOW_MS,
};

export const recordings = route({ after }, ({ after: from }, { workspace }) =>
  pageOf(
    storeWithCaptures(workspace)?.recordings.page(from, PAGE + 1) ?? [],
    ({ seq }) => seq,
    ({ seq: _seq, chain: _chain, ...row }) => ({ ...row, isConversation: row.mode === CONVERSATION_MODE }),
  ),
);

export const recording = route(
  { id: storedId, only: z.enum(["failed", "unanswered", "slow"]).optional(), after },
  ({ id, only, after: from }, context) => {
    const found = storedRecording(context.workspace, id);
    if (!found) throw unknownId(id, context);
    const { items, next } = sliceOf(only ? found.calls.filter(FILTERS[only]) : found.calls, from);
    const section = recordingSection(found, items);
    return {
      ...{ section, next, total: found.calls.length, facts: sectionFacts(section) },
      isLive: found.status === "recording",
      // That format tells of a server's trials.
      formats: [...FORMATS.keys()].filter((format) => format !== "mcp-res"),
      events: items.map((call) => eventsOfCall(found, call).slice(0, PAGE)),
    };
  },
);

export const conversations = route({ after }, ({ after: from = 0 }, { workspace }) => {
  const store = storeWithCaptures(workspace);
  return pageOf(
    store?.conversations.page(from, PAGE + 1) ?? [],
    () => from + PAGE,
    ({ recording: id, agent, root, turns, lastAt }) => {
      const { calls = 0, failed = 0 } = store?.recordings.find(id) ?? {};
      return { id, agent, turns, calls, failed, lastAt, project: root === workspace.root ? undefined : root };
    },
  );
});

export const review = route({ id: storedId.optional() }, ({ id }, { workspace }) =>
  withoutTerminalCodes(reviewOf(workspace, id ? [id] : [])),
);
