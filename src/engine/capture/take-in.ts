// Moves what hooks have left in the inbox into the store.
import { StoreError } from "../../../store/error.js";
import { Chain } from "../../../store/events.js";
import { newId } from "../../../store/ids.js";
import { Inbox } from "../../../store/inbox.js";
import { Store } from "../../../store/store.js";
import { StreamReader } from "../../../store/stream-reader.js";
import { objectOf, parseJson, stringifyJson } from "../base/json.js";
import {
  CONVERSATION_VERSION,
  type ConversationEvent,
  type ConversationHeader,
  type InboxEntry,
  type Report,
  wentWrong,
} from "../model/conversation.js";
import type { Workspace } from "../project/workspace.js";
import { Outline } from "./outline.js";

export const CONVERSATION_MODE = "conversation";

/** Entries in one transaction, so that others get the store's lock in between. */
const BATCH = 2000;

/** Adds to one conversation's chain, inside a transaction. */
class Appender {
  private readonly id: string;
  private readonly startedAt: number;
  private readonly chain: Chain;
  private readonly outline: Outline;
  private lastAt: number;

  constructor(
    private readonly store: Store,
    private readonly first: InboxEntry,
  ) {
    const known = store.conversations.find(first);
    const row = known && store.recordings.find(known.recording);
    this.id = row?.id ?? newId("rec");
    this.startedAt = row?.startedAt ?? Math.floor(first.time);
    this.lastAt = known?.lastAt ?? this.startedAt;
    const reader = new StreamReader(store.events, this.id);
    this.chain = new Chain(this.id, row?.chain, reader.last.seq);
    this.outline = new Outline((seq) => reader.get(seq) as ConversationEvent);
    for (const event of reader.each()) this.outline.add(event as ConversationEvent);
    if (row) return;
    const time = new Date(this.startedAt).toISOString();
    this.append({ kind: "start", version: CONVERSATION_VERSION, time, agent: first.agent }, 0);
  }

  add({ reports, time }: InboxEntry): void {
    this.lastAt = Math.max(this.lastAt, Math.round(time));
    for (const report of reports) {
      if ("type" in report && this.outline.isNeedless(report)) continue;
      for (const spec of Object.values(report.snapshot?.specs ?? {}))
        if (this.outline.texts.has(spec.hash)) spec.text = undefined;
      this.append(report, Math.round(time - this.startedAt));
    }
  }

  save(): void {
    const { id, startedAt, lastAt, first } = this;
    const { calls, turns } = this.outline;
    const counts = { calls: calls.length, failed: calls.filter(wentWrong).length };
    const state = { mode: CONVERSATION_MODE, status: "finished", chain: this.chain.head } as const;
    this.store.recordings.put({ id, name: first.agent, startedAt, ...state, ...counts });
    this.store.conversations.put({ ...first, recording: id, turns: turns.length, lastAt });
  }

  private append(event: ConversationHeader | Report, at: number): void {
    const row = this.chain.next(at, event.kind, stringifyJson(event));
    this.store.events.append([row]);
    this.outline.add({ ...event, seq: row.seq, at });
  }
}

/** Returns the names that may now be deleted. Those of a newer Shakedown stay. */
function storeBatch(store: Store, inbox: Inbox, names: readonly string[]): string[] {
  // A process that died after storing some has left their files.
  const taken = [...store.conversations.taken()].filter((name) => inbox.read(name) !== undefined);
  const appenders = new Map<string, Appender>();
  for (const name of names.filter((one) => !taken.includes(one))) {
    const text = inbox.read(name);
    const fields = objectOf(text && parseJson(text));
    if (text === undefined || Number(fields.version) > CONVERSATION_VERSION) continue;
    taken.push(name);
    // A power cut can leave an empty file.
    if (!Array.isArray(fields.reports)) continue;
    const entry = fields as unknown as InboxEntry;
    const key = stringifyJson([entry.agent, entry.session, entry.root]);
    const appender = appenders.get(key) ?? new Appender(store, entry);
    appenders.set(key, appender);
    appender.add(entry);
  }
  for (const appender of appenders.values()) appender.save();
  store.conversations.setTaken(taken);
  return taken;
}

function takeInto(open: () => Store, inbox: Inbox): void {
  const names = inbox.names();
  for (let at = 0; at < names.length; at += BATCH) {
    const store = open();
    const taken = store.amend(() => storeBatch(store, inbox, names.slice(at, at + BATCH)));
    if (!store.isCopy) inbox.remove(taken);
  }
}

/** The store, with all that has been captured so far in it. Whatever reads recordings gets it from here. */
export function storeWithCaptures(workspace: Workspace): Store | undefined {
  takeInto(() => workspace.store, new Inbox(workspace.storePath));
  return workspace.existingStore;
}

/** For a hook, which waits for no lock. Where the store is busy or broken, the entries stay for the next reader. */
export function takeInIfFree(storePath: string): void {
  let store: Store | undefined;
  try {
    takeInto(() => {
      store ??= new Store(storePath, 0);
      return store;
    }, new Inbox(storePath));
  } catch (error) {
    if (!(error instanceof StoreError)) throw error;
  } finally {
    store?.close();
  }
}
