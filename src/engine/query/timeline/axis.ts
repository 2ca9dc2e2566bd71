// Where each event is drawn. A start takes a thousand times as long as a race, so only the order is true to life: a
// longer time between two events is drawn a little wider, and what matters has room for its label.
import type { StoredEvent } from "../moments.js";
import type { Lane, Span } from "./lanes.js";

/** These are in steps of the axis. */
const LETTER_WIDTH = 0.8;
const TICK_EVERY = 8;

const roomFor = ({ from, to, label }: Span): number => (from < to ? 2 : 4) + LETTER_WIDTH * label.length;

export class Axis {
  readonly steps: number;
  private readonly places = new Map<number, number>();
  /** A bar's label lies within it, and a mark's between it and what follows in its lane. */
  private readonly labelEnds = new Map<Span, number | undefined>();

  /** `events` are those at which something begins or ends. */
  constructor(
    private readonly events: readonly StoredEvent[],
    lanes: readonly Lane[],
    matters: (mark: Span) => boolean,
  ) {
    for (const { spans } of lanes)
      for (const span of spans)
        this.labelEnds.set(span, span.from < span.to ? span.to : spans.find(({ from }) => from > span.from)?.from);
    const labelled = [...this.labelEnds].filter(([span]) => span.from < span.to || matters(span));
    const neededAt = (seq: number | undefined): number[] =>
      labelled.flatMap(([span, end]) => (end === seq ? this.placeOf(span.from) + roomFor(span) : []));
    let [place, last] = [0, events[0]?.at ?? 0];
    for (const { seq, at } of events) {
      place = Math.max(place + 1.5 + Math.log10(1 + Math.max(0, at - last)), ...neededAt(seq));
      this.places.set(seq, place);
      last = at;
    }
    this.steps = Math.ceil(Math.max(place + 2, ...neededAt(undefined)));
  }

  /** As a share of the whole width. */
  leftOf(seq: number): number {
    return this.placeOf(seq) / this.steps;
  }

  extent(from: number, to: number): { left: number; width: number } {
    return { left: this.leftOf(from), width: this.leftOf(to) - this.leftOf(from) };
  }

  hasRoomFor(span: Span): boolean {
    const end = this.labelEnds.get(span);
    return (end === undefined ? this.steps : this.placeOf(end)) >= this.placeOf(span.from) + roomFor(span);
  }

  ticks(): Array<{ left: number; at: number }> {
    let last = -TICK_EVERY;
    return this.events.flatMap(({ seq, at }) => {
      const place = this.placeOf(seq);
      if (place - last < TICK_EVERY || this.steps - place < TICK_EVERY - 1) return [];
      last = place;
      return { left: this.leftOf(seq), at };
    });
  }

  private placeOf(seq: number): number {
    return this.places.get(seq) ?? 0;
  }
}
