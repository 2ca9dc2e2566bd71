const TICKS = 50;

/** A request that shows signs of work gets this many times the limit for an answer, and no more. */
export const TOTAL_LIMIT_FACTOR = 10;

/** The time that one request has left. It counts in ticks, so that a machine too busy to run us is given longer too. */
export class AnswerClock {
  private readonly timer: NodeJS.Timeout;
  private spentMs = 0;
  private lastSignMs = 0;
  private graceMs = 0;

  /** `expire` is told whether the target was still at work, so that it was `totalMs` that ran out. */
  constructor(limitMs: number, totalMs: number, isHeld: () => boolean, expire: (working: boolean) => void) {
    const tickMs = Math.ceil(limitMs / TICKS);
    this.timer = setInterval(() => {
      if (isHeld()) return;
      this.spentMs += tickMs;
      const isSilent = (): boolean => this.spentMs - this.lastSignMs >= limitMs + this.graceMs;
      const isOver = (): boolean => isSilent() || this.spentMs >= totalMs;
      // One more turn of the event loop lets what came while we were busy count as in time.
      if (isOver()) setImmediate(() => isOver() && expire(!isSilent()));
    }, tickMs);
  }

  /** The target has shown that it is at work: the limit starts again. */
  renew(): void {
    this.lastSignMs = this.spentMs;
  }

  /** The target has told us to stay away this long, so an answer that was ready in time may be fetched that much later. */
  allow(ms: number): void {
    this.graceMs = Math.max(this.graceMs, ms);
  }

  stop(): void {
    clearInterval(this.timer);
  }
}
