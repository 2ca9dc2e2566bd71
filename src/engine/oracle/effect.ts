import { stringsIn } from "../base/json.js";
import { normalize } from "../base/mask.js";
import { type Call, callsOf, type History, observation } from "../model/history.js";
import type { Controls, Step } from "./baseline.js";
import { agreed, difference, type Features, filter, isBookkeeping, sameAmount, wordsOf } from "./features.js";
import { afterOneCall, FAILED, type Lens, read, restlessIn } from "./reading.js";

/** What one call does to the state. */
export interface Effect {
  /**
   * How an applied call is recognised: by its `token`; by the `amounts` that it changes, as with a counter or
   * a delete; or by `nothing`, because the tool does not write or the observer cannot see it.
   */
  by: "token" | "amounts" | "nothing";
  /** The telling features that one call changes, by how much. Only what every control agrees on. */
  change: Features;
  /** What the same call changes of those when it is made again. Absent without that control. */
  again?: Features;
  /** Whether making the same call again applies it again. Absent without that control. */
  repeats?: boolean;
  /** The features that several calls are held to. */
  tracked: Set<string>;
  /** The words of the plan's own calls and files. */
  planned: Set<string>;
}

export function changeIn(history: History | undefined, label: string | undefined, lens: Lens): Features | undefined {
  const before = history && observation(history, "before");
  const after = history && (label ? observation(history, label) : afterOneCall(history));
  return before && after && difference(read(history, before, lens).features, read(history, after, lens).features);
}

function wordsIn(history: History | undefined, calls: readonly Call[]): Set<string> {
  const texts = stringsIn([calls.map((call) => Object.values(call.arguments)), history?.scenario?.files]);
  const words = texts
    .map((text) => normalize(text, history?.dir ?? ""))
    .flatMap((text) => wordsOf(`${text} ${text.replace(/[/.]/g, " ")}`));
  return new Set(words.flatMap((word) => [word, `:${word}`]));
}

/**
 * The features least likely to agree between controls by chance: numbers and the plan's own words; failing those,
 * any word of a value; failing those, bookkeeping and structure.
 */
export function mostTelling(change: Features, planned: ReadonlySet<string>): Features {
  const ranks = [
    (feature: string): boolean => /^[#§]/.test(feature) || planned.has(feature),
    (feature: string): boolean => !feature.startsWith(":"),
  ].map((keep) =>
    filter(change, (feature, value) => keep(feature) && !isBookkeeping(feature) && !(feature === FAILED && value < 0)),
  );
  return ranks.find((features) => features.size > 0) ?? change;
}

/** Beside a token, only a number in the token's own record, or one that moves by an argument, is part of the effect. */
function besideToken(change: Features, call: Call | undefined): Features {
  const given = (JSON.stringify(call?.arguments ?? {}).match(/(?<=[:[,])-?\d+(\.\d+)?/g) ?? []).map(Number);
  const isOwn = (feature: string, value: number): boolean =>
    feature.includes("§call§") || given.some((argument) => sameAmount(Math.abs(argument), Math.abs(value)));
  return filter(
    change,
    (feature, value) => feature.startsWith("#") && !isBookkeeping(feature) && isOwn(feature, value),
  );
}

/** A per-call observer that seems to show a call before it is made cannot tell what happened to any. */
function seesUnsent(series: History | undefined, lens: Lens): boolean {
  const first = series && lens.absent && observation(series, "step-1");
  return series && first ? [...read(series, first, lens).counts].some(([n, count]) => n > 1 && count > 0) : false;
}

export function effectOf({ once, twice, series }: Controls, lens: Lens, steps: readonly Step[][]): Effect {
  const after = once && afterOneCall(once);
  if (!once || !after || seesUnsent(series, lens))
    return { by: "nothing", change: new Map(), tracked: new Set(), planned: new Set() };
  const restless = restlessIn(once, lens);
  const samples = [once, twice, series]
    .map((history) => changeIn(history, undefined, lens))
    .filter((one) => one !== undefined);
  // A per-call observer gives one more answer with each call, so only what those answers gain can be compared.
  const stable = filter(agreed(samples), (feature, value) => !restless.has(feature) && !(lens.absent && value < 0));
  const hasToken = (read(once, after, lens).counts.get(1) ?? 0) > 0;
  const change = hasToken ? besideToken(stable, callsOf(once)[0]) : mostTelling(stable, wordsIn(once, once.calls));

  // A word from a later call's arguments, such as "item-5", is no part of the first call's effect.
  const ends = agreed(steps.map((each) => each.at(-1)?.change ?? new Map()));
  const planned = wordsIn(series ?? once, (series ?? once).calls);
  const endsAgree = (feature: string): boolean =>
    steps.length < 2 || ends.has(feature) || steps.every((each) => !each.at(-1)?.change.has(feature));
  const later = hasToken || lens.absent ? [] : [...ends.keys()].filter((feature) => planned.has(feature));
  const tracked = new Set([...[...change.keys()].filter(endsAgree), ...later]);

  const by = hasToken ? "token" : change.size > 0 ? "amounts" : "nothing";
  const [first, second] = ["step-1", "step-2"].map((label) => twice && observation(twice, label));
  if (!twice || !first || !second) return { by, change, tracked, planned };
  const [one, two] = [read(twice, first, lens), read(twice, second, lens)];
  const again = filter(difference(one.features, two.features), (feature) => change.has(feature));
  const repeats = (two.counts.get(1) ?? 0) > (one.counts.get(1) ?? 0) || again.size > 0;
  return { by, change, again, repeats, tracked, planned };
}
