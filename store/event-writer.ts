import { Chain, type EventRow } from "./events.js";
import type { Store } from "./store.js";

/** The events of one trial or recording, on their way to the store. */
export interface EventStream {
  /** `body` is an object's JSON text, already redacted. */
  append(at: number, kind: string, body: string): void;
  /** The hash of the last event. */
  head(): string;
}

/** Chains the events of any number of streams, and holds them until they are saved as one batch. */
export class EventWriter {
  /** Characters not yet saved. */
  held = 0;
  private rows: EventRow[] = [];

  open(id: string): EventStream {
    const chain = new Chain(id);
    return {
      append: (at, kind, body) => {
        this.rows.push(chain.next(at, kind, body));
        this.held += body.length;
      },
      head: () => chain.head,
    };
  }

  /** Saves what is held and what `alongside` writes: all of it, or none. After a failure it can be called again. */
  save<T>(store: Store, alongside: () => T): T {
    const result = store.transaction(() => {
      store.events.append(this.rows);
      return alongside();
    });
    this.discard();
    return result;
  }

  /** Lets go of what is held. If that was not saved, nothing later may be: its chain would have a gap. */
  discard(): void {
    this.rows = [];
    this.held = 0;
  }
}
