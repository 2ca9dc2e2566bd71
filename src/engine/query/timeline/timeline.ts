// A trial as a picture, for the HTML report and the UI.
import type { Store } from "../../../../store/store.js";
import type { Finding } from "../../model/finding.js";
import { isAboutData } from "../causes.js";
import { type Frame, type Moment, momentOf, type StoredEvent } from "../moments.js";
import { Axis } from "./axis.js";
import { cutsIn } from "./cuts.js";
import { type Lane, LaneSorter, type Span } from "./lanes.js";
import { type Fate, fatesIn, readingsOf, recordsIn, recordText, type StateRecords } from "./records.js";
import { trialEvents } from "./trial-events.js";

/** In a picture with more, only the marks of the proof get room for their labels. */
const MOST_SPANS_WITH_ROOM = 16;
const MOST_FRAMES_IN_A_SPAN = 12;

/** `left` and `width` are shares of the picture's width, from 0 to 1. */
export interface DrawnSpan extends Pick<Span, "tone" | "label" | "frames"> {
  left: number;
  width: number;
  isMark: boolean;
  showsLabel: boolean;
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
  /** Absent where the state was not read twice or not kept, and no API was written to. */
  records?: StateRecords;
}

export type { Fate, StateRecords };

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
  const proves = ({ frames }: Span): boolean => frames.some((seq) => proof.includes(seq));
  const axis = new Axis(
    events.filter(({ seq }) => ends.has(seq)),
    lanes,
    (mark) => proves(mark) || (mark.tone !== "plain" && spans.length <= MOST_SPANS_WITH_ROOM),
  );

  const isOfData = !finding || isAboutData(finding);
  const readings = isOfData ? readingsOf(trial, proof) : undefined;
  const fates = readings && calls.length > 0 ? fatesIn(store, row, calls, readings[1]) : undefined;
  const drawn = lanes.map(({ kind, title, spans: own, life, call }): DrawnLane => {
    const fate = call && fates?.get(call);
    const isWrong = fate !== "stored" && fate !== "removed" && own.some(({ from }) => proof.includes(from));
    return {
      ...{ kind, title, life: life && axis.extent(...life) },
      write: fate && { fate, isWrong, arguments: recordText(call.arguments) },
      spans: own.map((span) => ({
        ...axis.extent(span.from, span.to),
        ...{ tone: span.tone, label: span.label, frames: span.frames.slice(0, MOST_FRAMES_IN_A_SPAN) },
        ...{ isMark: span.from === span.to, showsLabel: axis.hasRoomFor(span), proof: proves(span) },
      })),
    };
  });
  const framed = new Set([
    ...drawn.flatMap((lane) => lane.spans.flatMap(({ frames }) => frames)),
    ...cuts.map(({ at }) => at.seq),
  ]);
  const momentAt = (event: StoredEvent): Moment => momentOf(event, proof.includes(event.seq), cuts.length > 0);
  return {
    ...{ trial: id, events: total, leftOut: total - events.length, steps: axis.steps, lanes: drawn },
    ticks: axis.ticks(),
    cuts: cuts.map(({ kind, at: { seq, at }, told }) => {
      const { title, body } = momentAt(told);
      const isInWords = told.kind === "fired" || told.kind === "paused";
      return {
        seq,
        at,
        left: axis.leftOf(seq),
        kind,
        text: (isInWords ? [body] : [title, body]).filter(Boolean).join(": "),
      };
    }),
    frames: events.filter(({ seq }) => framed.has(seq)).map((event) => ({ ...momentAt(event), seq: event.seq })),
    records: isOfData ? recordsIn(events, readings, proof) : undefined,
  };
}
