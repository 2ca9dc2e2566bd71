// A trial as a picture, for the HTML report and the UI.
import type { Store } from "../../../../store/store.js";
import type { Finding } from "../../model/finding.js";
import { isAboutData } from "../causes.js";
import { type Frame, type Moment, momentOf, type StoredEvent } from "../moments.js";
import { cutsIn } from "./cuts.js";
import { type Lane, LaneSorter, type Span, type Tone } from "./lanes.js";
import { type Fate, fatesIn, readingsOf, recordsBetween, recordText, type StateRecords } from "./records.js";
import { trialEvents } from "./trial-events.js";

/** In steps of the axis. */
const LETTER_WIDTH = 0.7;
const TICK_EVERY = 7;
const MOST_FRAMES_IN_A_SPAN = 12;

/** `left` and `width` are shares of the picture's width, from 0 to 1. */
export interface DrawnSpan extends Pick<Span, "tone" | "label" | "frames"> {
  left: number;
  width: number;
  isMark: boolean;
  proof: boolean;
}

export interface DrawnLane extends Pick<Lane, "kind" | "title"> {
  spans: DrawnSpan[];
  life?: { left: number; width: number };
  /** Of a call: what became of its write. `isWrong`: the finding is about that. */
  write?: { fate: Fate; isWrong: boolean; arguments: string };
}

/** A line across all lanes: where the fault acted, or where the target was stopped. */
export interface Cut {
  seq: number;
  at: number;
  left: number;
  kind: "fault" | "point";
  text: string;
}

export interface TrialPicture {
  trial: string;
  /** How many events the trial has, and how many of them are not here. */
  events: number;
  leftOut: number;
  /** How many steps the axis has. */
  steps: number;
  ticks: Array<{ left: number; at: number }>;
  lanes: DrawnLane[];
  cuts: Cut[];
  frames: Frame[];
  /** Absent where the state was not read twice, or not kept. */
  records?: StateRecords;
}

export type { Fate, StateRecords, Tone };

/**
 * Where each of these events is on the axis. A start takes a thousand times as long as a race, so only the order is
 * true to life: a longer time between two events is drawn a little wider, and a span has room for its label.
 */
function axisOf(events: readonly StoredEvent[], spans: readonly Span[]): Map<number, number> {
  const axis = new Map<number, number>();
  let [position, last] = [0, events[0]?.at ?? 0];
  for (const { seq, at } of events) {
    const labelled = spans.filter(({ from, to }) => to === seq && from < to);
    const needed = labelled.map(({ from, label }) => (axis.get(from) ?? 0) + 1 + LETTER_WIDTH * label.length);
    position = Math.max(position + 1 + Math.log10(1 + Math.max(0, at - last)), ...needed);
    axis.set(seq, position);
    last = at;
  }
  return axis;
}

/** Of the trial that proves a finding, or of any trial. Absent where it has no event. */
export function pictureOf(store: Store, subject: Finding | string): TrialPicture | undefined {
  const [finding, id] = typeof subject === "string" ? [undefined, subject] : [subject, subject.proof.trial];
  const proof = finding?.proof.events ?? [];
  const [row, trial] = [store.trials.get(id), trialEvents(store, id, proof)];
  const { events, total, calls } = trial;
  if (!row || events.length === 0) return undefined;

  const cuts = row.label.fault ? cutsIn(events) : [];
  const lanes = new LaneSorter(
    trial,
    cuts.flatMap(({ at, told }) => [at.seq, told.seq]),
    proof,
  ).lanes();
  const spans = lanes.flatMap((lane) => lane.spans);
  const ends = new Set([
    ...spans.flatMap(({ from, to }) => [from, to]),
    ...lanes.flatMap(({ life = [] }) => life),
    ...cuts.map(({ at }) => at.seq),
  ]);
  const marked = events.filter(({ seq }) => ends.has(seq));
  const axis = axisOf(marked, spans);
  const steps = Math.max(0, ...axis.values()) + 2;
  const leftOf = (seq: number): number => Math.round((1e4 * (axis.get(seq) ?? 0)) / steps) / 1e4;
  const extent = (from: number, to: number): { left: number; width: number } => ({
    left: leftOf(from),
    width: Math.round(1e4 * (leftOf(to) - leftOf(from))) / 1e4,
  });
  const ticks: StoredEvent[] = [];
  for (const event of marked) {
    const [here = 0, before = -TICK_EVERY] = [event, ticks.at(-1)].map((one) => one && axis.get(one.seq));
    if (here - before >= TICK_EVERY && steps - here >= TICK_EVERY - 2) ticks.push(event);
  }

  const readings = !finding || isAboutData(finding) ? readingsOf(trial, proof) : undefined;
  const laned = lanes.flatMap(({ call }) => call ?? []);
  const fates = readings && calls.length > 0 ? fatesIn(store, row, laned, readings[1]) : undefined;
  const drawn = lanes.map(({ kind, title, spans: own, life, call }): DrawnLane => {
    const fate = call && fates?.get(call);
    const isWrong = fate !== "stored" && own.some(({ from }) => proof.includes(from));
    return {
      ...{ kind, title, life: life && extent(...life) },
      write: fate && { fate, isWrong, arguments: recordText(call.arguments) },
      spans: own.map(({ from, to, tone, label, frames }) => ({
        ...{ ...extent(from, to), tone, label, isMark: from === to, frames: frames.slice(0, MOST_FRAMES_IN_A_SPAN) },
        proof: frames.some((seq) => proof.includes(seq)),
      })),
    };
  });
  const framed = new Set([
    ...drawn.flatMap((lane) => lane.spans.flatMap(({ frames }) => frames)),
    ...cuts.map(({ at }) => at.seq),
  ]);
  const momentAt = (event: StoredEvent): Moment => momentOf(event, proof.includes(event.seq), cuts.length > 0);
  return {
    ...{ trial: id, events: total, leftOut: total - events.length, steps: Math.ceil(steps), lanes: drawn },
    ticks: ticks.map(({ seq, at }) => ({ left: leftOf(seq), at })),
    cuts: cuts.map(({ kind, at: { seq, at }, told }) => {
      const { title, body } = momentAt(told);
      const isInWords = told.kind === "fired" || told.kind === "paused";
      return {
        seq,
        at,
        left: leftOf(seq),
        kind,
        text: (isInWords ? [body] : [title, body]).filter(Boolean).join(": "),
      };
    }),
    frames: events.filter(({ seq }) => framed.has(seq)).map((event) => ({ ...momentAt(event), seq: event.seq })),
    records: readings && recordsBetween(...readings),
  };
}
