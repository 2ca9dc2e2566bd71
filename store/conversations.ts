import type { Database } from "./database.js";

/** What tells one conversation from another. */
export interface ConversationKey {
  /** The host or framework. */
  agent: string;
  /** Its own id for the conversation. */
  session: string;
  /** The project in which it took place. */
  root: string;
}

/** What a conversation has beside its row among the recordings. */
export interface ConversationRow extends ConversationKey {
  recording: string;
  turns: number;
  lastAt: number;
}

const SELECT = "SELECT recording, agent, session, root, turns, last_at AS lastAt FROM conversations";

export class Conversations {
  constructor(private readonly db: Database) {}

  put({ recording, agent, session, root, turns, lastAt }: ConversationRow): void {
    this.db.run(
      `INSERT INTO conversations (recording, agent, session, root, turns, last_at) VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT (recording) DO UPDATE SET turns = excluded.turns, last_at = excluded.last_at`,
      ...[recording, agent, session, root, turns, lastAt],
    );
  }

  get(recording: string): ConversationRow | undefined {
    return this.db.get(`${SELECT} WHERE recording = ?`, recording);
  }

  find({ agent, session, root }: ConversationKey): ConversationRow | undefined {
    return this.db.get(`${SELECT} WHERE agent = ? AND session = ? AND root = ?`, agent, session, root);
  }

  /** The one that was active last comes first. */
  page(skipped: number, limit: number): ConversationRow[] {
    return this.db.all(`${SELECT} ORDER BY last_at DESC, rowid DESC LIMIT ? OFFSET ?`, limit, skipped);
  }

  /** The inbox's entries that are stored, and whose files may not have been deleted yet. */
  taken(): Set<string> {
    return new Set(this.db.all<{ name: string }>("SELECT name FROM inbox_taken").map(({ name }) => name));
  }

  setTaken(names: readonly string[]): void {
    this.db.run("DELETE FROM inbox_taken");
    for (const name of names) this.db.run("INSERT INTO inbox_taken (name) VALUES (?)", name);
  }
}
