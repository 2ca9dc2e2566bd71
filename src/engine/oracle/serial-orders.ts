// Two unlike calls that overlapped, held against the same two in each order. No model is needed: the orders were really run.
import { named, quote } from "../base/quote.js";
import {
  type Call,
  eventsOf,
  type History,
  lastReply,
  type Observation,
  observation,
  succeeded,
} from "../model/history.js";
import type { Point } from "../model/step.js";
import type { Mismatch } from "./comparison/mismatch.js";
import { traitsOfSources } from "./inference/sources.js";
import { describeFeature, type Feature, isNumber, type Measure, sameAmount } from "./measure.js";
import type { Place } from "./places.js";
import { holdsIn } from "./points.js";
import { StateReader } from "./reader.js";
import { marksOf, ReplyPattern } from "./replies.js";
import { isNumeral, wordsOf } from "./words.js";

/** 0 is the scenario's call, and 1 the call alongside it. */
type Side = 0 | 1;
const SIDES: readonly Side[] = [0, 1];
const other = (side: Side): Side => (side === 0 ? 1 : 0);

/** One thing that a state shows: an amount, or how often one call's token is at one place. */
interface Quantity {
  place: Place;
  name: string;
  feature?: Feature;
  of(measure: Measure | undefined): number;
}

/** One order, which was run more than once. */
interface Order {
  first: Side;
  /** After its first call, and after both. */
  states: [Measure, Measure];
  /** For each side: what it was told. */
  replies: [ReplyPattern, ReplyPattern];
  /** For each side: the words and numbers that all its replies had. */
  said: [string[], string[]];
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
function asCalls(history: History): History {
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
  const marks = (first: Side, side: Side): Set<string>[] =>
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
  const said = (first: Side, side: Side): string[] => {
    const [words = [], ...others] = (groups[first] ?? []).map((history) => wordsIn(history, side));
    return words.filter((word) => others.every((own) => own.includes(word)));
  };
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

function wordsIn(history: History, side: Side): string[] {
  const call = pairOf(history)[side];
  return call ? wordsOf(lastReply(call), history.dir) : [];
}

/** `unlike`: an answer that no order gave, after which the call may or may not have happened. */
type Told = "served" | "refused" | "unlike";

function toldIn(history: History, { orders, reads }: SerialOrders, side: Side): Told {
  const attempt = pairOf(history)[side]?.attempts[0];
  if (!attempt?.reply) return "unlike";
  const fitting = orders.filter(({ replies }) => replies[side].matches(marksOf(attempt, history.dir)));
  if (fitting.length === 0) return reads[side] && succeeded(attempt) ? "served" : "unlike";
  return fitting.every(({ refused }) => refused[side]) ? "refused" : "served";
}

/** A refusal counts where the other call was served, and so may be its cause. */
export function isAnsweredAsInSeries(history: History, known: SerialOrders, call: Call): boolean {
  const side = pairOf(history)[0] === call ? 0 : 1;
  const [own, others] = [toldIn(history, known, side), toldIn(history, known, other(side))];
  return own === "served" || (own === "refused" && others === "served");
}

/** A state that the replies allow, with how it is reached. */
interface Outcome {
  state: Measure | undefined;
  order?: Order;
}

/** A call that was not served need not have happened, whatever it was told. */
function outcomesFor(told: readonly Told[], { orders }: SerialOrders): Outcome[] {
  const allows = ({ refused }: Order, side: Side): boolean =>
    told[side] === "unlike" || refused[side] === (told[side] === "refused");
  return [
    ...orders.flatMap((order) => (SIDES.every((side) => allows(order, side)) ? { order, state: order.states[1] } : [])),
    ...orders.flatMap((order) =>
      allows(order, order.first) && told[other(order.first)] !== "served" ? { state: order.states[0] } : [],
    ),
    ...(told.includes("served") ? [] : [{ state: undefined }]),
  ];
}

export function compareWithOrders(history: History, state: Observation, known: SerialOrders): Mismatch[] {
  const { orders, reader, reads } = known;
  const calls = pairOf(history);
  const toolOf = (side: Side): string =>
    `${named(calls[side]?.tool)}${calls[0]?.tool === calls[1]?.tool ? ` ${side + 1}` : ""}`;
  const told = SIDES.map((side) => toldIn(history, known, side));
  const outcomes = outcomesFor(told, known);
  const shared = { kind: "anomaly" as const, calls, parts: [] };
  const answers = SIDES.map((side) => `${toolOf(side)} answered ${quote(lastReply(calls[side] as Call), 100)}`).join(
    ", and ",
  );
  if (outcomes.length === 0) {
    const refusals = orders.flatMap(({ first, refused }) =>
      SIDES.flatMap((side) =>
        refused[side] ? `${toolOf(side)} is refused ${side === first ? "before" : "after"} ${toolOf(other(side))}` : [],
      ),
    );
    return [{ ...shared, expected: `As in series, where ${refusals.join(", and ")}.`, observed: `${answers}.` }];
  }

  const measure = reader.measure(asCalls(history), state);
  const held = state.label === "restarted" ? known.lasting : known.quantities;
  const wrongIn = (outcome: Outcome, among: readonly Quantity[]): Quantity[] =>
    among.filter(({ of }) => !sameAmount(of(measure), of(outcome.state)));
  const fitting = outcomes.filter((outcome) => wrongIn(outcome, held).length === 0);
  if (fitting.length > 0) {
    // A reading must show one order's state before or after the write, and not something between.
    const sawOrder = ({ said }: Order, side: Side): boolean =>
      said[side].every((word) => wordsIn(history, side).includes(word));
    const between = SIDES.find(
      (side) => reads[side] && told[side] === "served" && !orders.some((one) => sawOrder(one, side)),
    );
    if (between === undefined) return [];
    const expected = `${toolOf(between)} answers as it does before ${toolOf(other(between))}, or as it does after.`;
    const observed = `It answered ${quote(lastReply(calls[between] as Call), 300)}`;
    return [{ ...shared, expected, observed, twoReadings: mayTellItsWait(wordsIn(history, between), orders, between) }];
  }

  const sure = held.filter((quantity) => isData(quantity, known));
  // Each file by itself may follow an order, as a note of the latest call does.
  const groups = reader.byFiles ? [...new Set(sure.map(({ place }) => place.source))] : [undefined];
  const broken = groups
    .map((source) => sure.filter(({ place }) => place.source === (source ?? place.source)))
    .find((group) => outcomes.every((outcome) => wrongIn(outcome, group).length > 0));
  const telling = broken ?? held;
  const shown = [...new Set(outcomes.flatMap((outcome) => wrongIn(outcome, telling).slice(0, 2)))].slice(0, 3);
  const valuesIn = (one: Measure | undefined): string =>
    shown.map(({ name, of }) => `${name} changes by ${Math.round(of(one) * 1e6) / 1e6}`).join(", ");
  const inOrders = orders.map(({ first, states }) => `${toolOf(first)} first: ${valuesIn(states[1])}`);
  return [
    {
      ...shared,
      expected: `The state of one of the two orders. With ${inOrders.join(". With ")}.`,
      observed: `${answers}; ${valuesIn(measure)}.`,
      parts: [...new Set(shown.map(({ place }) => place.name))],
      twoReadings: !broken,
      blocksPass: shown.some(({ place }) => !known.appendOnly.has(place.source)),
    },
  ];
}

/**
 * A reading may say how long it took, or how many calls are queued. In series that is a small number, and often the
 * same one. So one such number may give way to a larger one that no order had.
 */
function mayTellItsWait(words: readonly string[], orders: readonly Order[], side: Side): boolean {
  const added = words.filter((word) => isNumeral(word) && !orders.some(({ said }) => said[side].includes(word)));
  return orders.some(({ said }) => {
    const [lacking, ...others] = new Set(said[side].filter((word) => !words.includes(word)));
    return others.length === 0 && /^\d$/.test(lacking ?? "") && added.some((word) => Number(word) > Number(lacking));
  });
}

/** Not a line of a log, an id or a time in a new record, or a number that may only count calls. */
function isData({ place, feature, of }: Quantity, { orders, quantities, appendOnly, reader }: SerialOrders): boolean {
  const isLog = reader.byFiles && appendOnly.has(place.source);
  if (isLog && quantities.some((one) => !appendOnly.has(one.place.source))) return false;
  if (!feature || !isNumber(feature)) return true;
  const isNew = quantities.some((one) => one.place === place && one.feature?.kind === "numbers");
  const moves = orders.flatMap(({ states: [first, both] }) => [of(first), of(both) - of(first)]);
  return feature.kind === "decrease" || (!isNew && moves.some((move) => !sameAmount(move, 0) && !sameAmount(move, 1)));
}
