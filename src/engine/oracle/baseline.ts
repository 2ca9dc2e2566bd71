import { stringsIn } from "../base/json.js";
import { normalize } from "../base/mask.js";
import {
  callsOf,
  type EventOf,
  eventsOf,
  type History,
  observation,
  replyText,
  succeeded,
  toolOf,
} from "../model/history.js";
import type { ToolInfo } from "../model/mcp.js";
import { isPerCall } from "../plan/placeholders.js";
import { stateHolds, textHolds } from "./contains.js";
import { type Effect, effectOf } from "./effect.js";
import { amount, difference, type Features, filter, sameAmount, wordsOf } from "./features.js";
import {
  afterOneCall,
  answerOf,
  CORRUPT,
  FAILED,
  type Format,
  formatOf,
  LATE,
  type Lens,
  NOT_FOUND,
  partsOf,
  read,
  restlessIn,
} from "./reading.js";
import { accepted, readsAsRefusal } from "./standing.js";

/** The state after some number of acknowledged calls in series. */
export interface Step {
  /** Which of those calls show their token, by their place in the order of sending. */
  present: Set<number>;
  /** Against the state before any call. */
  change: Features;
}

/** What is normal for one scenario, as its controls show it. */
export interface Baseline extends Effect {
  tool?: ToolInfo;
  /** Whether the plain call succeeded. Nothing below means much if it did not. */
  works: boolean;
  callMs: number;
  /** How long after its reply a write became visible. */
  lagMs: number;
  /** The ordinary reply reads like a refusal, so wording is not to be trusted. */
  literal: boolean;
  lens: Lens;
  /** The fewest and the most times that one applied call shows its token. */
  shows: { least: number; most: number };
  /** One entry for each series control, in plain order first. Step k is after k acknowledged calls. */
  series: Step[][];
  /** How many distinct calls in a row succeed. */
  repeatable: number;
  /** Whether the effect survives a clean restart. Absent where that was not tried. */
  durable?: boolean;
  /** Whether the call changed anything in `{{dir}}`. */
  changesDir: boolean;
  /** Words from setup and from the plan's files that every control's state kept. */
  kept: Map<string, "setup" | "files">;
  formats: Map<string, Format>;
  /** The observer's errors that are a normal state, such as "not found" before the first write. */
  normalErrors: string[];
  /** Whether each expectation held for every call of the series, and so holds in any trial of several calls. */
  holdsInSeries: { reply: boolean; state: boolean };
}

export interface Controls {
  once?: History;
  twice?: History;
  series?: History;
  reversed?: History;
}

type State = EventOf<"state">;

export function learn(controls: Controls): Baseline {
  const { once } = controls;
  const attempt = once && callsOf(once)[0]?.attempts[0];
  const at = (seq: number | undefined): number => once?.events[(seq ?? 0) - 1]?.at ?? 0;
  const literal = attempt !== undefined && readsAsRefusal(attempt);
  const all = [once, controls.twice, controls.series, controls.reversed].filter((history) => history !== undefined);
  const lens = once ? lensOf(once) : {};
  const inSeries = [controls.series, controls.reversed].filter((history) => history !== undefined);
  const series = inSeries.map((history) => stepsOf(history, lens, literal));
  const tool = once && toolOf(once);
  const effect = effectOf(controls, lens, series);
  const late = once && effect.by !== "nothing" ? observation(once, LATE) : undefined;
  const durable = once && isDurable(once, lens, effect);
  const states = all.flatMap((history) => eventsOf(history, "state").map((state) => ({ history, state })));
  const lasting = states.filter(({ state }) => state.label !== "restarted" || durable);
  const counts = lasting
    .filter(
      ({ history, state }) =>
        !state.label.startsWith("before") && !(history === controls.twice && state.label === "step-2"),
    )
    .flatMap(({ history, state }) => [...read(history, state, lens).counts.values()].filter((count) => count > 0));
  const refusedAt = controls.series
    ? callsOf(controls.series).findIndex((call) => !call.attempts.some((one) => accepted(one, literal)))
    : 1;
  return {
    ...effect,
    tool,
    works: once !== undefined && !once.ended,
    callMs: attempt?.reply ? at(attempt.reply.seq) - at(attempt.seq) : 0,
    lagMs: late ? late.at - at(attempt?.reply?.seq) : 0,
    literal,
    lens,
    shows: { least: Math.min(...counts), most: Math.max(1, ...counts) },
    series,
    repeatable: refusedAt === -1 ? Number.POSITIVE_INFINITY : refusedAt,
    durable,
    changesDir: once?.changedDir ?? false,
    kept: keptIn(lasting, lens),
    formats: formatsOf(lasting, lens),
    normalErrors: lasting.flatMap(({ history, state }) =>
      state.parts
        .filter(
          ({ failed, text }) =>
            failed && (state.label.startsWith("before") || (NOT_FOUND.test(text) && !CORRUPT.test(text))),
        )
        .map(({ text }) => normalize(text, history.dir)),
    ),
    holdsInSeries: holdsIn(inSeries),
  };
}

function lensOf(once: History): Lens {
  const [before, after] = [observation(once, "before"), afterOneCall(once)];
  if (!before || !after) return {};
  if (isPerCall(once.scenario?.observe)) {
    const absent = answerOf(before, 1, once);
    return { logs: true, absent: { ...absent, byCount: answerOf(after, 1, once).echoes > absent.echoes } };
  }
  const restless = restlessIn(once, {});
  const changes = difference(read(once, before, {}).features, read(once, after, {}).features);
  return {
    logs:
      once.scenario?.observe?.files !== undefined && filter(changes, (feature) => !restless.has(feature)).size === 0,
  };
}

function stepsOf(history: History, lens: Lens, literal: boolean): Step[] {
  const before = observation(history, "before");
  const steps: Step[] = [{ present: new Set(), change: new Map() }];
  if (!before) return steps;
  const start = read(history, before, lens).features;
  const acknowledged = callsOf(history)
    .filter((call) => call.attempts.some((attempt) => accepted(attempt, literal)))
    .sort((a, b) => (a.attempts[0]?.seq ?? 0) - (b.attempts[0]?.seq ?? 0));
  for (const state of eventsOf(history, "state").filter(({ label }) => label.startsWith("step-"))) {
    const { counts, features } = read(history, state, lens);
    const done = acknowledged.filter((call) => (call.attempts[0]?.seq ?? 0) <= state.after);
    const present = new Set(done.flatMap((call, place) => (counts.get(call.n) ? [place] : [])));
    if (done.length > 0) steps[done.length] = { present, change: difference(start, features) };
  }
  return steps;
}

function isDurable(once: History, lens: Lens, { by, change }: Effect): boolean | undefined {
  const [before, restarted] = [observation(once, "before"), observation(once, "restarted")];
  if (!before || !restarted) return undefined;
  const now = read(once, restarted, lens);
  if (by === "token") return (now.counts.get(1) ?? 0) > 0;
  // A delete looks the same after a restart that forgot everything, so what setup left must have lasted as well.
  const [start, after] = [before, afterOneCall(once) ?? before].map((state) => read(once, state, lens).features);
  const planned = [...(after ?? [])].filter(([feature]) => feature.startsWith("§setup"));
  const seen = difference(start ?? new Map(), now.features);
  const lasted = [...change].every(([feature, value]) => sameAmount(amount(seen, feature), value));
  const grew = [...change].some(([feature, value]) =>
    feature === FAILED ? value < 0 : value > 0 || feature.startsWith("#"),
  );
  return (
    lasted &&
    planned.every(([feature]) => now.features.has(feature)) &&
    (grew || planned.length > 0 || restarted.by === "files")
  );
}

type Seen = ReadonlyArray<{ history: History; state: State }>;

function keptIn(states: Seen, lens: Lens): Baseline["kept"] {
  const [first] = states;
  if (!first || lens.absent) return new Map();
  const words = (value: unknown): string[] =>
    stringsIn(value).flatMap((text) => wordsOf(normalize(text, first.history.dir)));
  const setup = first.history.calls.filter(({ role }) => role === "setup").map((call) => Object.values(call.arguments));
  const candidates = new Map<string, "setup" | "files">([
    ...words(Object.values(first.history.scenario?.files ?? {})).map((word) => [word, "files"] as const),
    ...words(setup).map((word) => [word, "setup"] as const),
  ]);
  const readings = states.map(({ history, state }) => read(history, state, lens).features);
  return new Map([...candidates].filter(([word]) => readings.every((features) => amount(features, word) > 0)));
}

function formatsOf(states: Seen, lens: Lens): Map<string, Format> {
  const seen = new Map<string, Set<Format | undefined>>();
  for (const { history, state } of states.filter(({ state }) => state.by === "files")) {
    for (const { name, text } of partsOf(state, lens).filter((part) => part.text.trim() !== "")) {
      const key = normalize(name, history.dir);
      // One line of JSON in a file named for lines is the first of many.
      const format = formatOf(text) && /\.(jsonl|ndjson)$/.test(name) ? "lines" : formatOf(text);
      seen.set(key, (seen.get(key) ?? new Set()).add(format));
    }
  }
  const known = [...seen].filter(([, formats]) => !formats.has(undefined));
  return new Map(known.map(([name, formats]) => [name, formats.has("lines") ? "lines" : "json"]));
}

function holdsIn(series: readonly History[]): Baseline["holdsInSeries"] {
  const done = series.flatMap((history) =>
    callsOf(history).flatMap(({ attempts, expected }) =>
      attempts.filter(succeeded).map((attempt) => {
        const later = eventsOf(history, "state").filter((state) => state.after >= attempt.seq);
        return {
          reply: textHolds(replyText(attempt), expected.reply ?? ""),
          state: later.every((state) => stateHolds(state, expected.state ?? "")),
        };
      }),
    ),
  );
  return {
    reply: done.length > 1 && done.every(({ reply }) => reply),
    state: done.length > 1 && done.every(({ state }) => state),
  };
}
