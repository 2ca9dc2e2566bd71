// What a trial did to the state: the records that came, went or changed, and what became of each call's write.
import type { Store } from "../../../../store/store.js";
import type { TrialRow } from "../../../../store/trials.js";
import { arrayOf, isObject, stringifyJson } from "../../base/json.js";
import { clip } from "../../base/quote.js";
import type { Call, Source } from "../../model/history.js";
import { decodeText } from "../../oracle/decoders/text.js";
import { type Change, diffRecords } from "../../oracle/diff.js";
import type { StoredEvent } from "../moments.js";
import { type TrialEvents, trialEvents } from "./trial-events.js";

const MOST_RECORDS = 60;
const LONGEST_RECORD = 400;

interface RecordChange {
  /** `applied`: a write to the upstream API. */
  change: "added" | "removed" | "changed" | "unreadable" | "applied";
  /** The file or reply, and the fields that lead to it. */
  place: string;
  text: string;
}

export interface StateRecords {
  /** Such as `before → restarted`: the labels of the two readings. */
  between: string;
  changes: RecordChange[];
  leftOut: number;
}

/** How much of a call's write a state shows, held against what the one-call control's showed. The last two are of a delete. */
export type Fate = "stored" | "partly" | "missing" | "repeated" | "removed" | "kept";

const partsOf = (state: StoredEvent | undefined): Source[] =>
  arrayOf(state?.parts).filter((part): part is Source & Record<string, unknown> => isObject(part) && "text" in part);

/** Those that were kept whole. */
const readingsIn = ({ events }: TrialEvents): StoredEvent[] =>
  events.filter(({ kind, parts }) => kind === "state" && Array.isArray(parts));

/** The trial's first reading, and the later one that a finding rests on, or else its last. */
export function readingsOf(trial: TrialEvents, proof: readonly number[]): [StoredEvent, StoredEvent] | undefined {
  const [first, ...later] = readingsIn(trial);
  const last = later.findLast(({ seq }) => proof.includes(seq)) ?? later.at(-1);
  return first && last && [first, last];
}

/** On one line, with spaces at which it can wrap. */
export function recordText(value: unknown): string {
  const text = typeof value === "string" ? value : stringifyJson(value, null, 1)?.replace(/\n */g, " ");
  return clip(text ?? "nothing", LONGEST_RECORD);
}

function toldOf(change: Change, name: string): RecordChange[] {
  const place = `${name}${change.path.join("")}`;
  if (change.kind === "value")
    return [{ change: "changed", place, text: `${recordText(change.from)} → ${recordText(change.to)}` }];
  // A whole store that came into being is told by its lists, whose items are the records.
  const inner = isObject(change.record) && change.path.length === 0 ? Object.entries(change.record) : [];
  const lists = inner.length > 0 && inner.every(([, value]) => Array.isArray(value)) ? inner : undefined;
  return (lists ?? [["", change.record]]).flatMap(([key, value]) =>
    (Array.isArray(value) ? value : [value]).map((record) => ({
      change: change.sign > 0 ? "added" : "removed",
      place: key ? `${place}.${key}` : place,
      text: recordText(record),
    })),
  );
}

function changesIn(name: string, before: readonly Source[], after: readonly Source[]): RecordChange[] {
  const failed = after.filter((part) => part.failed);
  const [was = [], is = []] = [before, after].map((parts) =>
    parts.flatMap((part) => (part.failed ? [] : decodeText(String(part.text)).records)),
  );
  const errors = failed.map(
    ({ text }): RecordChange => ({ change: "unreadable", place: name, text: recordText(text) }),
  );
  if (failed.length > 0 && failed.length === after.length) return errors;
  const changes = diffRecords([], was, is, true).flatMap((change) => toldOf(change, name));
  if (before.length === after.length || changes.length > 0) return [...errors, ...changes];
  return [{ change: after.length > before.length ? "added" : "removed", place: name, text: "(empty)" }];
}

function changesBetween(before: StoredEvent, after: StoredEvent): RecordChange[] {
  const byName = new Map<string, [Source[], Source[]]>();
  for (const [side, state] of [before, after].entries())
    for (const part of partsOf(state)) {
      const sides = byName.get(part.name) ?? [[], []];
      byName.set(part.name, sides);
      sides[side]?.push(part);
    }
  return [...byName].flatMap(([name, [was, is]]) =>
    stringifyJson(was) === stringifyJson(is) ? [] : changesIn(String(name), was, is),
  );
}

/** What the stand-in took as done: the writes in the proof, or where it has none, all. */
function apiWritesIn(events: readonly StoredEvent[], proof: readonly number[]): RecordChange[] {
  const applied = events.filter(({ kind, write }) => kind === "upstream" && write === "applied");
  const proving = applied.filter(({ seq }) => proof.includes(seq));
  return (proving.length > 0 ? proving : applied).map(({ method, url, body }) => ({
    change: "applied",
    place: recordText(`${method} ${url}`),
    text: recordText(body ?? ""),
  }));
}

export function recordsIn(
  events: readonly StoredEvent[],
  readings: [StoredEvent, StoredEvent] | undefined,
  proof: readonly number[],
): StateRecords | undefined {
  const changes = [...(readings ? changesBetween(...readings) : []), ...apiWritesIn(events, proof)];
  if (!readings && changes.length === 0) return undefined;
  return {
    between: readings ? readings.map(({ label }) => label).join(" → ") : "at the API",
    changes: changes.slice(0, MOST_RECORDS),
    leftOut: Math.max(0, changes.length - MOST_RECORDS),
  };
}

/** Counts how often a state shows a token. */
function counterOf(state: StoredEvent): (token: string) => number {
  const text = partsOf(state)
    .flatMap(({ name, text, failed }) => (failed ? [] : [name, text]))
    .join("\n")
    .toLowerCase();
  return (token) => text.split(token.toLowerCase()).length - 1;
}

function controlOf(store: Store, { run, label }: TrialRow): TrialEvents | undefined {
  for (const { id, label: other } of store.trials.each(run))
    if (other.control === "once" && other.scenario === label.scenario && other.step === label.step)
      return trialEvents(store, id);
  return undefined;
}

/** The token of the record from the setup that a call names. */
function subjectOf(call: Call, calls: readonly Call[]): string | undefined {
  const given = stringifyJson(call.arguments);
  return calls.find(({ role, token }) => role === "setup" && given.includes(token))?.token;
}

/** Of the calls that were sent before a reading. Empty where the state does not show calls by their tokens. */
export function fatesIn(store: Store, trial: TrialRow, calls: readonly Call[], state: StoredEvent): Map<Call, Fate> {
  const control = controlOf(store, trial);
  const once = control?.calls.find(({ role }) => role === "call");
  const [first, ...later] = control ? readingsIn(control) : [];
  const last = later.findLast(({ label }) => label === "after" || label === "late");
  if (!control || !once || !first || !last || partsOf(state).some((part) => part.failed && part.n === undefined))
    return new Map();
  // An observer that is asked for a token may repeat it whether it has the record or not.
  const echoes = counterOf(first)(once.token);
  const usual = counterOf(last)(once.token) - echoes;
  const timesIn = counterOf(state);
  const fateOf = (times: number): Fate =>
    times <= 0 ? "missing" : times < usual ? "partly" : times < 2 * usual ? "stored" : "repeated";
  const sent = calls.filter(
    ({ role, attempts, mutation }) => role === "call" && !mutation && attempts.some(({ seq }) => seq < state.seq),
  );
  if (usual > 0) return new Map(sent.map((call) => [call, fateOf(timesIn(call.token) - echoes)]));
  const deleted = subjectOf(once, control.calls);
  if (!deleted || counterOf(first)(deleted) === 0 || counterOf(last)(deleted) > 0) return new Map();
  return new Map(
    sent.flatMap((call): Array<[Call, Fate]> => {
      const subject = subjectOf(call, calls);
      return subject ? [[call, timesIn(subject) > 0 ? "kept" : "removed"]] : [];
    }),
  );
}
