import type { RecordingRow } from "../../../store/recordings.js";
import type { Store } from "../../../store/store.js";
import { StreamReader } from "../../../store/stream-reader.js";
import { CONVERSATION_VERSION, type Conversation, type ConversationEvent } from "../model/conversation.js";
import { refuseNewer } from "../plan/plan.js";
import type { Workspace } from "../project/workspace.js";
import { Outline } from "./outline.js";
import { CONVERSATION_MODE, storeWithCaptures } from "./take-in.js";

/** Call it in a snapshot of the store, with the row as it is in that. */
export function conversationOf(store: Store, { id, name, startedAt, chain }: RecordingRow): Conversation {
  const reader = new StreamReader(store.events, id);
  const event = (seq: number): ConversationEvent => reader.get(seq) as ConversationEvent;
  const altered = store.events.firstAltered(id, chain);
  if (altered === undefined) refuseNewer(reader.get(1), CONVERSATION_VERSION, id);
  const outline = new Outline(event);
  for (const one of reader.each()) outline.add(one as ConversationEvent);
  const { turns, calls, texts } = outline;
  return { id, agent: name, startedAt, turns, calls, texts, event, altered };
}

/** The conversation with this id, or the newest of this host. */
export function storedConversation(workspace: Workspace, idOrName: string): Conversation | undefined {
  const store = storeWithCaptures(workspace);
  return store?.snapshot(() => {
    const row = store.recordings.find(idOrName);
    return row?.mode === CONVERSATION_MODE ? conversationOf(store, row) : undefined;
  });
}
