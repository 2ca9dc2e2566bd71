// What two unlike calls do in each order. No model is needed: the orders were really run.
import { quote } from "../base/quote.js";
import { type Call, eventsOf, type History, observation, succeeded } from "../model/history.js";
import type { Point } from "../model/step.js";
import { traitsOfSources } from "./inference/sources.js";
import { describeFeature, type Feature, type Measure, sameAmount } from "./measure.js";
import type { Place } from "./places.js";
import { holdsIn } from "./points.js";
import { StateReader } from "./reader.js";
import { commonTo, type Statement, statementOf } from "./reader-replies.js";
import { marksOf, ReplyPattern } from "./replies.js";

/** 0 is the scenario's call, and 1 the call alongside it. */
export type Side = 0 | 1;
export const SIDES: readonly Side[] = [0, 1];
export const other = (side: Side): Side => (side === 0 ? 1 : 0);

/** One thing that a state shows: an amount, or how often one call's token is at one place. */
export interface Quantity {
  place: Place;
  name: string;
  feature?: Feature;
  of(measure: Measure | undefined): number;
}

/** One order, which was run more than once. */
export interface Order {
  first: Side;
  /** After its first call, and after both. */
  states: [Measure, Measure];
  /** For each side: what it was told. */
  replies: [ReplyPattern, ReplyPattern];
  /** For each side: what all its replies said. */
  said: [Statement, Statement];
  /** For each side: it failed, or was told something new and changed nothing. */
  refused: [boolean, boolean];
}

export interface SerialOrders {
  reader: StateReader;
  orders: Order[];
  /** What is the same whenever the calls are made in the same order. */
  quantities: Quantity[];
  /** Those that a restart leaves as they are. */
  lasting: Quantity[];
  appendOnly: ReadonlySet<string>;
  /** For each side: it never changed the state. */
  reads: [boolean, boolean];
  /** For each side: where it can be held when it is first. */
  holds: [Point[], Point[]];
}

export const pairOf = (history: History): Call[] => history.calls.filter(({ role }) => role === "alongside");

/** What a trial's two calls did in series, where it is such a pair and that is known. */
export function ordersFor(
  history: History,
  known: { orders: ReadonlyArray<SerialOrders | undefined> },
): SerialOrders | undefined {
  return known.orders[pairOf(history)[1]?.alongside ?? -1];
}

const firstOf = (history: History): Side => {
  const [a = 0, b = 0] = pairOf(history).map(({ attempts }) => attempts[0]?.seq);
  return a < b ? 0 : 1;
};

/** The reader counts the tokens of calls, and learns the layout from the reading called `after`. */
export function asCalls(history: History): History {
  const events = history.events.filter((event) => event.kind !== "state" || ["before", "after"].includes(event.label));
  const calls = history.calls.map((call): Call => (call.role === "alongside" ? { ...call, role: "call" } : call));
  return { ...history, events, calls };
}

function quantitiesIn(measures: readonly Measure[]): Quantity[] {
  const features = new Set(measures.flatMap(({ amounts }) => [...amounts.keys()]));
  const places = new Set(measures.flatMap(({ tokens }) => [...tokens.keys()]));
  const tokens = [...places].flatMap((place) =>
    SIDES.map((side) => ({
      place,
      name: `the count of the ${side === 0 ? "call's" : "other call's"} token in ${quote(place.name)}`,
      of: (measure?: Measure) => measure?.tokens.get(place)?.get(side + 1) ?? 0,
    })),
  );
  const amounts = [...features].map((feature) => ({
    place: feature.place,
    name: describeFeature(feature),
    feature,
    of: (measure?: Measure) => measure?.amounts.get(feature) ?? 0,
  }));
  return [...tokens, ...amounts];
}

/** `runs`: each order at least twice, so that chance shows. `noisy`: the parts that a mere reading changes. */
export function learnOrders(runs: readonly History[], noisy: ReadonlySet<string>): SerialOrders | undefined {
  const groups = SIDES.map((side) => runs.filter((history) => !history.ended && firstOf(history) === side));
  if (groups.some(({ length }) => length < 2)) return undefined;
  const views = new Map(groups.flat().map((history) => [history, asCalls(history)]));
  const reader = new StateReader([...views.values()]);
  const at = (history: History, label: string): Measure | undefined => {
    const [state, view] = [observation(history, label), views.get(history)];
    return state && view && reader.measure(view, state);
  };
  const alike = groups.flatMap((group) =>
    ["first", "after"].map((label) => group.flatMap((one) => at(one, label) ?? [])),
  );
  const quantities = quantitiesIn(alike.flat()).filter(
    ({ of, place }) =>
      !noisy.has(place.name) && alike.every((same) => same.every((one) => sameAmount(of(one), of(same[0])))),
  );
  const differ = (a?: Measure, b?: Measure): boolean => quantities.some(({ of }) => !sameAmount(of(a), of(b)));
  const statesOf = (first: Side): Order["states"] =>
    [alike[2 * first]?.[0], alike[2 * first + 1]?.[0]] as Order["states"];
  const attemptsOf = (first: Side, side: Side) =>
    (groups[first] ?? []).flatMap(
      (history) => pairOf(history)[side]?.attempts.map((attempt) => ({ attempt, history })) ?? [],
    );
  const marks = (first: Side, side: Side): ReadonlySet<string>[] =>
    attemptsOf(first, side).map(({ attempt, history }) => marksOf(attempt, history.dir));
  const changes = (first: Side, side: Side): boolean =>
    first === side ? differ(undefined, statesOf(first)[0]) : differ(...statesOf(first));
  const isRefused = (first: Side, side: Side): boolean => {
    if (!attemptsOf(first, side).every(({ attempt }) => succeeded(attempt))) return true;
    const whereItWrites = new ReplyPattern(changes(other(first), side) ? marks(other(first), side) : []);
    return (
      changes(other(first), side) &&
      !changes(first, side) &&
      !marks(first, side).some((one) => whereItWrites.matches(one))
    );
  };
  const both = <T>(of: (side: Side) => T): [T, T] => [of(0), of(1)];
  const said = (first: Side, side: Side): Statement =>
    commonTo((groups[first] ?? []).map((history) => statementOf(history, pairOf(history)[side])));
  return {
    reader,
    quantities,
    orders: SIDES.map((first) => ({
      first,
      states: statesOf(first),
      replies: both((side) => new ReplyPattern(marks(first, side))),
      said: both((side) => said(first, side)),
      refused: both((side) => isRefused(first, side)),
    })),
    lasting: quantities.filter(({ of }) =>
      groups.flat().every((one) => sameAmount(of(at(one, "restarted") ?? at(one, "after")), of(at(one, "after")))),
    ),
    appendOnly: traitsOfSources(
      groups.flat().map((history) => ({ ...asCalls(history), events: history.events })),
      reader,
    ).appendOnly,
    reads: both((side) => SIDES.every((first) => !changes(first, side))),
    holds: both((side) => groups[side]?.flatMap((history) => eventsOf(history, "trace").map(holdsIn))[0] ?? []),
  };
}
