// The events of a trial that its picture shows. The cost of choosing them does not grow with the trial's length.
import type { Store } from "../../../../store/store.js";
import { arrayOf, isObject } from "../../base/json.js";
import type { Call } from "../../model/history.js";
import { parseEvent, type StoredEvent } from "../moments.js";

/** A trial with no more events than this is shown whole. */
const WHOLE = 300;
/** Of a longer one: so many events, and as many landmarks, at each of its ends. */
const AT_EACH_END = 30;
const MOST_PROOF = 60;

export interface TrialEvents {
  /** In order, without the last one, which only repeats the calls. */
  events: StoredEvent[];
  /** How many the trial has. */
  total: number;
  /** Empty while it runs, and where only hashes were kept. */
  calls: Call[];
}

const range = (from: number, length: number): number[] => Array.from({ length }, (_, index) => from + index);

const framesOf = ({ attempts }: Call): number[] =>
  attempts.flatMap(({ seq, reply }) => (reply ? [seq, reply.seq] : seq));

const isCall = (value: unknown): value is Call =>
  isObject(value) && typeof value.token === "string" && Array.isArray(value.attempts) && value.attempts.every(isObject);

/** Of a long trial: its ends, its landmarks, the `proof`, and the whole of each call that any of those is part of. */
export function trialEvents(store: Store, trial: string, proof: readonly number[] = []): TrialEvents {
  const read = (seq: number): StoredEvent[] => [store.events.get(trial, seq) ?? []].flat().map(parseEvent);
  const length = store.events.last(trial)?.seq ?? 0;
  const end = read(length).find(({ kind }) => kind === "end");
  const calls = arrayOf(end?.made).filter(isCall);
  const total = end ? length - 1 : length;
  if (total <= WHOLE) return { events: range(1, total).flatMap(read), total, calls };

  const landmarks = (["first", "last"] as const).flatMap((side) => store.events.landmarks(trial, AT_EACH_END, side));
  const chosen = new Set([
    ...range(1, AT_EACH_END),
    ...range(total - AT_EACH_END + 1, AT_EACH_END),
    ...landmarks.flatMap(({ seq, kind }) => (["fired", "paused", "action"].includes(kind) ? range(seq - 1, 3) : seq)),
    ...proof.slice(0, MOST_PROOF),
  ]);
  const whole = calls.map(framesOf).filter((frames) => frames.some((seq) => chosen.has(seq)));
  const numbers = [...new Set([...chosen, ...whole.flat().slice(0, WHOLE)])].filter((seq) => seq <= total);
  return { events: numbers.sort((a, b) => a - b).flatMap(read), total, calls };
}
