// What `target.previous` stored and showed, held against what the target shows of the same data.
import { isObject } from "../../base/json.js";
import {
  type Call,
  callsOf,
  type Event,
  type EventOf,
  eventsOf,
  type History,
  type Observation,
  observation,
  type Source,
} from "../../model/history.js";
import type { Baseline } from "../baseline.js";
import { observerError } from "../comparison/integrity.js";
import { decodeNested } from "../decoders/text.js";
import { seededWords } from "../inference/parts.js";
import { isNumber } from "../measure.js";
import { isNumeral, plannedWords, valuesIn, wordsOf } from "../words.js";
import { dataSources, shownIn, stillHeld } from "./shown.js";

/** The history as far as it is the target's: what the previous version said and did is no finding. Numbers stay. */
export function withoutPrevious(history: History): History {
  const sessions = new Set(eventsOf(history, "previous").map(({ session }) => session));
  if (sessions.size === 0) return history;
  const blank = ({ seq, at }: Event): Event => ({ kind: "fired", detail: "target.previous", seq, at });
  return {
    ...history,
    events: history.events.map((event) => ("session" in event && sessions.has(event.session) ? blank(event) : event)),
    calls: history.calls.filter(({ attempts }) => !attempts.some(({ session }) => sessions.has(session))),
  };
}

export interface Upgrade {
  /** The previous version's last reading. */
  old: EventOf<"state">;
  /** The calls that it was sent. */
  oldCalls: Call[];
  /** The target's readings, the last of each label. */
  readings: EventOf<"state">[];
  write?: Call;
}

/** Absent until the target has been started after its previous version. */
export function upgradeOf(history: History): Upgrade | undefined {
  const last = eventsOf(history, "previous").at(-1);
  const start = last && eventsOf(history, "start").find(({ session }) => session > last.session);
  const old = start && eventsOf(history, "state").findLast(({ seq }) => seq < start.seq);
  if (!start || !old) return undefined;
  const isOld = ({ attempts }: Call): boolean => attempts.some(({ seq }) => seq < start.seq);
  const later = eventsOf(history, "state").filter(({ seq }) => seq > start.seq);
  return {
    old,
    oldCalls: callsOf(history).filter(isOld),
    readings: [...new Map(later.map((state) => [state.label, state])).values()],
    write: callsOf(history).find((call) => !isOld(call) && call.attempts.length > 0),
  };
}

/** The values in a reading. Keys are left out, as a version may rename them. */
function leavesOf(value: unknown): string[] {
  if (Array.isArray(value) || isObject(value)) return Object.values(value).flatMap(leavesOf);
  const nested = typeof value === "string" ? decodeNested(value) : undefined;
  return nested ? nested.flatMap(leavesOf) : [String(value)];
}

const plain = (word: string): string => (isNumeral(word) ? String(Number(word)) : word.toLowerCase());

function wordCounts(parts: readonly Source[], dir: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { text } of parts.filter(({ failed }) => !failed))
    for (const word of leavesOf(text).flatMap((leaf) => wordsOf(leaf, dir).map(plain)))
      counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** The state that the target itself makes of this many calls. */
function ownState({ controls: { series } }: Baseline, calls: number): Observation | undefined {
  return series && observation(series, `step-${calls}`);
}

/** The totals that are data, as they stand after this many calls. */
function totalsAfter(calls: number, baseline: Baseline): string[] {
  const { controls, samples, amounts } = baseline;
  const { series } = controls;
  const state = ownState(baseline, calls);
  if (!series || !state || !samples) return [];
  const places = amounts.flatMap(({ feature, role }) => (role === "data" && isNumber(feature) ? feature.place : []));
  return samples.reader
    .changes(series, state)
    .flatMap(({ changes }) => changes)
    .flatMap((change) =>
      change.kind === "value" && places.includes(samples.reader.measurer.placeOf(change, series.dir))
        ? wordsOf(String(change.to), series.dir).filter(isNumeral).map(plain)
        : [],
    );
}

/**
 * The values that a reading must show, and how often. Each is one that the plan supplied or a total, that the previous
 * version showed, and that the target shows of its own writes: so a change of layout, or of what a view leaves out, is none.
 */
function valuesDue(
  history: History,
  { old, oldCalls }: Upgrade,
  calls: number,
  baseline: Baseline,
): Map<string, number> {
  const { series } = baseline.controls;
  const state = ownState(baseline, calls);
  if (!series || !state || oldCalls.some(({ mutation }) => mutation)) return new Map();
  const [before, own] = [
    wordCounts(old.parts, history.dir),
    wordCounts(dataSources(series, state, baseline), series.dir),
  ];
  const given = valuesIn(history.calls.map((call) => call.arguments));
  const planned = [
    ...plannedWords(given, history.dir),
    ...seededWords(history),
    ...given.filter((value) => typeof value === "number").map(String),
  ].map(plain);
  const due = new Map(
    planned.map((word) => [word, Math.min(before.get(word) ?? 0, own.get(word) ?? 0, oldCalls.length)]),
  );
  // The versions may count in different ways, and then a total says nothing.
  const agreed = totalsAfter(oldCalls.length, baseline).every((total) => before.has(total));
  for (const total of agreed ? totalsAfter(calls, baseline) : []) due.set(total, due.get(total) || 1);
  return new Map([...due].filter(([, times]) => times > 0));
}

/** Where the control failed, the target has not shown otherwise. */
const showsTokens = ({ tokens, works }: Baseline): boolean => tokens.length > 0 || !works;

/** Whether the previous version could read its own store. Asked about each call, it rightly fails for one that it refused. */
export function isReadable(history: History, old: Observation, baseline: Baseline): boolean {
  return shownIn(history, old.parts).length > 0 || observerError(history, old, baseline) === undefined;
}

/** How one of the target's readings falls short of the previous version's. */
export type Shortfall = { state: EventOf<"state"> } & (
  | { kind: "unreadable"; error: string }
  /** `left-behind`: they are still in some file, but not where the target keeps its data. */
  | { kind: "calls" | "left-behind"; calls: Call[] }
  | { kind: "value"; value: string; due: number; shown: number }
);

export function shortfallIn(
  history: History,
  upgrade: Upgrade,
  state: EventOf<"state">,
  baseline: Baseline,
): Shortfall | undefined {
  const { old, oldCalls, write } = upgrade;
  const shownByOld = shownIn(history, old.parts);
  // A per-call observer rightly fails for a call that was never stored.
  const asked = state.parts.filter(({ n }) => n === undefined || shownByOld.some((call) => call.n === n));
  const error = observerError(history, { ...state, parts: asked }, baseline);
  if (error !== undefined) return { state, kind: "unreadable", error };

  const written =
    write && baseline.replies.outcomeOf(write, history.dir, state.after) === "acknowledged" ? [write] : [];
  const due = showsTokens(baseline) ? stillHeld([...shownByOld, ...written], baseline) : [];
  const absentFrom = (parts: readonly Source[]): Call[] => {
    const shown = shownIn(history, parts, baseline.controls.once);
    return due.filter((call) => !shown.includes(call));
  };
  const gone = absentFrom(state.parts);
  if (gone.length > 0) return { state, kind: "calls", calls: gone };
  // Files need not be converted before the first write.
  const data = written.length > 0 ? dataSources(history, state, baseline) : state.parts;
  const elsewhere = absentFrom(data);
  if (elsewhere.length > 0) return { state, kind: "left-behind", calls: elsewhere };

  const counts = wordCounts(data, history.dir);
  for (const [value, times] of valuesDue(history, upgrade, oldCalls.length + written.length, baseline)) {
    const shown = counts.get(value) ?? 0;
    if (shown < times) return { state, kind: "value", value, due: times, shown };
  }
  return undefined;
}

/** The previous version showed something of its calls that the target can be held to. */
export function hasOldData(history: History, baseline: Baseline): boolean {
  const upgrade = upgradeOf(history);
  if (!upgrade) return false;
  const { old, oldCalls } = upgrade;
  return (
    (showsTokens(baseline) && shownIn(history, old.parts).length > 0) ||
    valuesDue(history, upgrade, oldCalls.length, baseline).size > 0
  );
}
