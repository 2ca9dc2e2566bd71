// Holds two unlike calls that overlapped against the same two in each order.
import { named, quote } from "../../base/quote.js";
import { type Call, type History, lastReply, type Observation, succeeded } from "../../model/history.js";
import { isNumber, type Measure, sameAmount } from "../measure.js";
import { saysTheSame, statementOf } from "../reader-replies.js";
import { marksOf } from "../replies.js";
import {
  asCalls,
  type Order,
  other,
  pairOf,
  type Quantity,
  type SerialOrders,
  SIDES,
  type Side,
} from "../serial-orders.js";
import type { Mismatch } from "./mismatch.js";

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
    return SIDES.flatMap((side) => {
      if (!reads[side] || told[side] !== "served") return [];
      const now = statementOf(history, calls[side]);
      const likeness = orders.map(({ first, said }) =>
        saysTheSame(now, said[side], (orders[other(first)] as Order).said[side]),
      );
      if (likeness.includes("yes")) return [];
      const expected = `${toolOf(side)} answers as it does before ${toolOf(other(side))}, or as it does after.`;
      const observed = `It answered ${quote(lastReply(calls[side] as Call), 300)}`;
      return { ...shared, expected, observed, twoReadings: likeness.includes("perhaps") };
    }).slice(0, 1);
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

/** Not a line of a log, an id or a time in a new record, or a number that may only count calls. */
function isData({ place, feature, of }: Quantity, { orders, quantities, appendOnly, reader }: SerialOrders): boolean {
  const isLog = reader.byFiles && appendOnly.has(place.source);
  if (isLog && quantities.some((one) => !appendOnly.has(one.place.source))) return false;
  if (!feature || !isNumber(feature)) return true;
  const isNew = quantities.some((one) => one.place === place && one.feature?.kind === "numbers");
  const moves = orders.flatMap(({ states: [first, both] }) => [of(first), of(both) - of(first)]);
  return feature.kind === "decrease" || (!isNew && moves.some((move) => !sameAmount(move, 0) && !sameAmount(move, 1)));
}
