// The controls, as the measures that inference works on.
import { stringsIn } from "../../base/json.js";
import { type Call, callsOf, type History, observation, succeeded } from "../../model/history.js";
import { amountIn, type Feature, type Measure, sameAmount } from "../measure.js";
import type { Place } from "../places.js";
import { afterOneCall, StateReader, settledReadings } from "../reader.js";
import { marksOf, Replies, ReplyPattern } from "../replies.js";
import { type SourceTraits, traitsOfSources } from "./sources.js";

export interface Controls {
  once?: History;
  /** Only where it showed that trials keep their data apart under `{{trial}}`. No model is inferred from it. */
  isolation?: History;
  twice?: History;
  series?: History;
  reversed?: History;
  /** One for each number in the call's arguments. */
  varied?: History[];
  /** With its steps noted. No model is inferred from it. */
  traced?: History;
  /** Setup, a clean restart and one call. Only where the models explain what that left. */
  resumed?: History;
  /** For each call alongside: the two in each order, more than once. */
  serial?: History[][];
}

/** The state after some acknowledged calls in series. */
export interface Step {
  /** In the order of sending. */
  calls: Call[];
  measure: Measure;
}

export interface Samples {
  reader: StateReader;
  replies: Replies;
  sources: SourceTraits;
  /** After the one-call control's call. */
  once: Measure;
  /** After the same first call in every control, `once` included. What differs among them is chance. */
  firsts: Measure[];
  /** After a reading, with no call made. */
  idle?: Measure;
  restarted?: Measure;
  /** After a call, and after the same call again. */
  twice?: [Measure, Measure];
  /** In plain order, then reversed. Each has one step for each acknowledged call. */
  series: Step[][];
  varied: Measure[];
  /** Every reading of the controls. */
  all: Measure[];
}

export const tokenCount = (measure: Measure | undefined, place: Place, n: number): number =>
  measure?.tokens.get(place)?.get(n) ?? 0;

/** The features that the first call moved, by the same amount in every control, and that a mere reading does not. */
export function agreedFeatures({ once, firsts, idle }: Pick<Samples, "once" | "firsts" | "idle">): Feature[] {
  return [...once.amounts]
    .filter(([feature, value]) => firsts.every((other) => sameAmount(amountIn(other, feature), value)))
    .flatMap(([feature]) => (idle?.amounts.has(feature) ? [] : feature));
}

/** Absent where the one-call control read no state before and after its call. */
export function samplesOf(controls: Controls): Samples | undefined {
  const { once, twice, series, reversed, varied = [] } = controls;
  const after = once && afterOneCall(once);
  if (!once || !after || !observation(once, "before")) return undefined;
  const histories = [once, twice, series, reversed].filter((history) => history !== undefined);
  const reader = new StateReader(histories);
  const at = (history: History | undefined, label?: string): Measure | undefined => {
    const state = history && (label ? observation(history, label) : afterOneCall(history));
    return state && reader.measure(history, state);
  };
  const [first, second] = [at(twice, "step-1"), at(twice, "step-2")];
  const basics = {
    reader,
    sources: traitsOfSources(histories, reader),
    once: reader.measure(once, after),
    firsts: [once, twice, series].flatMap((history) => at(history) ?? []),
    idle: at(once, "before-again"),
  };
  const replies = learnReplies(controls, basics);
  const applied = (history: History): boolean =>
    callsOf(history).some((call) => replies.outcomeOf(call, history.dir) === "acknowledged");
  return {
    ...basics,
    replies,
    restarted: at(once, "restarted"),
    twice: first && second && [first, second],
    series: [series, reversed].flatMap((history) => {
      if (!history) return [];
      const done = stepsOf(history, reader).filter(
        ({ call }) => replies.outcomeOf(call, history.dir) === "acknowledged",
      );
      return [done.map(({ measure }, index) => ({ calls: done.slice(0, index + 1).map(({ call }) => call), measure }))];
    }),
    varied: varied.filter(applied).flatMap((history) => at(history) ?? []),
    all: histories.flatMap((history) => settledReadings(history).map((state) => reader.measure(history, state))),
  };
}

/** Each call of a series in the order of sending, with the state before and after it. */
function stepsOf(history: History, reader: StateReader): Array<{ call: Call; previous?: Measure; measure: Measure }> {
  const sent = callsOf(history).toSorted((a, b) => (a.attempts[0]?.seq ?? 0) - (b.attempts[0]?.seq ?? 0));
  const measures = settledReadings(history)
    .filter(({ label }) => label.startsWith("step-"))
    .map((state) => reader.measure(history, state));
  return sent.flatMap((call, index) => {
    const measure = measures[index];
    return measure ? { call, previous: measures[index - 1], measure } : [];
  });
}

function learnReplies(
  { once, twice, series, reversed }: Controls,
  basics: Pick<Samples, "reader" | "sources" | "once" | "firsts" | "idle">,
): Replies {
  // A file that is only added to may log refused calls too, so any other evidence comes first.
  const telling = <T>(all: T[], placeOf: (one: T) => Place): T[] => {
    const outsideLogs = all.filter((one) => !basics.sources.appendOnly.has(placeOf(one).source));
    return outsideLogs.length > 0 ? outsideLogs : all;
  };
  const places = telling([...basics.once.tokens.keys()], (place) => place);
  const features = telling(agreedFeatures(basics), ({ place }) => place);
  const tookEffect = (n: number, previous: Measure | undefined, measure: Measure): boolean =>
    places.length > 0
      ? places.some((place) => tokenCount(measure, place, n) > 0)
      : features.some((feature) => !sameAmount(amountIn(previous, feature), amountIn(measure, feature)));

  const marks = (history: History | undefined, call: Call | undefined, index: number = 0): ReadonlySet<string>[] => {
    const attempt = call?.attempts[index];
    return history && attempt?.reply && (index > 0 || succeeded(attempt)) ? [marksOf(attempt, history.dir)] : [];
  };
  const alone = marks(once, once && callsOf(once)[0]);
  if (alone.length === 0 || !tookEffect(1, undefined, basics.once)) return new Replies();
  const later = [twice, series, reversed].flatMap((history) =>
    (history ? stepsOf(history, basics.reader) : [])
      .filter(({ call, previous, measure }) => tookEffect(call.n, previous, measure))
      .flatMap(({ call }) => marks(history, call)),
  );
  // "Sold out" is also what another call is told, so it does not say that this one was done.
  const [, second] = series ? callsOf(series) : [];
  const isOther = second !== undefined && stringsIn(second.arguments).some((text) => text.includes(second.token));
  const toldToOthers = new ReplyPattern(
    series && isOther
      ? stepsOf(series, basics.reader).flatMap(({ call, previous, measure }) =>
          tookEffect(call.n, previous, measure) ? [] : call.attempts.map((attempt) => marksOf(attempt, series.dir)),
        )
      : [],
  );
  const repeated = marks(twice, twice && callsOf(twice)[0], 1).filter((one) => !toldToOthers.matches(one));
  return new Replies(new ReplyPattern([...alone, ...later]), new ReplyPattern(repeated));
}
