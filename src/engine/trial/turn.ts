import { type Slots, within } from "../base/wait.js";

/** A target that has not answered by now is waiting, not working. */
const IDLE_MS = 250;

/** On data that trials share, one acts at a time. One whose read-only call waits for its API lets the next go on meanwhile. */
export class Turn {
  private giveBack: (() => void) | undefined;

  constructor(private readonly turns: Slots) {}

  /** A trial that is under way goes before one that has not begun. */
  async take(): Promise<void> {
    this.giveBack = await this.turns.take(this.giveBack ? "first" : 0);
  }

  release(): void {
    this.giveBack?.();
  }

  /** `workMs`: how long the target may really be at work. */
  async whileIdle<T>(waiting: Promise<T>, workMs: number): Promise<T> {
    if (
      await within(
        waiting.then(() => true),
        workMs + IDLE_MS,
      )
    )
      return waiting;
    this.release();
    try {
      return await waiting;
    } finally {
      await this.take();
    }
  }
}
