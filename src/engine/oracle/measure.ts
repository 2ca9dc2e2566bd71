// A reading's changes, added up so that order and layout play no part.

import { isNumeric } from "../base/json.js";
import { TOKEN } from "../base/tokens.js";
import type { History } from "../model/history.js";
import type { Change, Leaf } from "./diff.js";
import { type Exact, exact, plus } from "./exact.js";
import { normalizeStep, type Place, type Places } from "./places.js";
import { isNumeral, wordsOf } from "./words.js";

/**
 * One thing to count at one place. `number` is the sum of its numbers, except what existing ones went down by: that is
 * `decrease`, so that a transfer between two records does not cancel out. `numbers` is how many there are.
 */
export interface Feature {
  place: Place;
  kind: "number" | "decrease" | "numbers" | "records" | "word";
  /** The word; or, for a number in a text, the word before it. */
  label: string;
}

/** How a reading differs from its trial's first. */
export interface Measure {
  /** How often each call's token shows at each place, by the call's number. */
  tokens: Map<Place, Map<number, number>>;
  amounts: Map<Feature, number>;
}

/** The changes in one source. `n`: a per-call observer's answer speaks of that call alone. */
export interface SourceChanges {
  changes: readonly Change[];
  n?: number;
}

/** A leaf's words, and its numbers by label. */
interface Split {
  words: string[];
  numbers: Map<string, Exact[]>;
}

const sumOf = (all: readonly Exact[]): Exact => all.reduce((sum: Exact, one) => plus(sum, one), 0);

export const isNumber = ({ kind }: Feature): boolean => kind === "number" || kind === "decrease";

/** Sums of decimals pick up rounding errors, and so do multiples of an amount above 2^53. */
export function sameAmount(a: number, b: number): boolean {
  const size = Math.max(Math.abs(a), Math.abs(b));
  return Math.abs(a - b) < (size > Number.MAX_SAFE_INTEGER ? size * 1e-14 : 1e-6);
}

export const amountIn = (measure: Measure | undefined, feature: Feature): number => measure?.amounts.get(feature) ?? 0;

const DAY_S = 86_400;

/** The time since 1970, in seconds or any thousandth of one, from yesterday to an expiry a year on. Two quick trials can agree on it. */
function isClock(value: number, nowMs: number): boolean {
  const ahead = [1, 1e3, 1e6, 1e9].map((unit) => value / unit - nowMs / 1000);
  return ahead.some((seconds) => seconds > -DAY_S && seconds < 400 * DAY_S);
}

export class Measurer {
  private readonly features = new Map<Place, Map<string, Feature>>();

  /** `vocabulary`: the words that every control shows, and that can therefore label a number. */
  constructor(
    readonly places: Places,
    private readonly vocabulary: ReadonlySet<string>,
  ) {}

  feature(place: Place, kind: Feature["kind"], label: string = ""): Feature {
    const own = this.features.get(place) ?? new Map<string, Feature>();
    this.features.set(place, own);
    const feature = own.get(`${kind} ${label}`) ?? { place, kind, label };
    own.set(`${kind} ${label}`, feature);
    return feature;
  }

  placeOf({ path, kind }: Change, dir: string): Place {
    const steps = path.map((step) => normalizeStep(step, dir));
    return this.places.of(steps, kind === "key");
  }

  /** `calls` gives each of the trial's tokens its call's number. */
  measure(
    sources: readonly SourceChanges[],
    calls: ReadonlyMap<string, number>,
    trial: Pick<History, "dir" | "began">,
  ): Measure {
    const { dir } = trial;
    const measure: Measure = { tokens: new Map(), amounts: new Map() };
    const sums = new Map<Feature, Exact>();
    const add = (feature: Feature, amount: Exact): void => {
      const sum = plus(sums.get(feature) ?? 0, amount);
      sums.set(feature, sum);
      if (sameAmount(Number(sum), 0)) measure.amounts.delete(feature);
      else measure.amounts.set(feature, Number(sum));
    };
    for (const { changes, n: only } of sources) {
      for (const change of changes) {
        const place = this.placeOf(change, dir);
        /** Counts a leaf's tokens and words. */
        const take = (leaf: Leaf | undefined, sign: number): Split => {
          for (const token of typeof leaf === "string" ? (leaf.match(TOKEN) ?? []) : []) {
            const n = calls.get(token.toLowerCase());
            if (n === undefined || n !== (only ?? n)) continue;
            const counts = measure.tokens.get(place) ?? new Map<number, number>();
            measure.tokens.set(place, counts.set(n, (counts.get(n) ?? 0) + sign));
          }
          const split = this.split(leaf, trial);
          for (const word of split.words) add(this.feature(place, "word", word), sign);
          return split;
        };
        if (change.kind !== "value") {
          add(this.feature(place, "records"), change.sign);
          if (change.kind === "key") take(change.path.at(-1)?.slice(1).replace(/[./]/g, " "), change.sign);
          continue;
        }
        const [from, to] = [take(change.from, -1), take(change.to, 1)];
        const isSameSentence = from.words.join(" ") === to.words.join(" ");
        for (const label of new Set([...from.numbers.keys(), ...to.numbers.keys()])) {
          const [was, is] = [from.numbers.get(label) ?? [], to.numbers.get(label) ?? []];
          const inPlace = was.length > 0 && is.length > 0;
          // In "a holds 5; b holds 7", a transfer would cancel out of the sum.
          const moves =
            isSameSentence && was.length === is.length
              ? is.map((one, index) => plus(one, -(was[index] ?? 0)))
              : [plus(sumOf(is), -sumOf(was))];
          for (const moved of moves)
            add(this.feature(place, inPlace && moved < 0 ? "decrease" : "number", label), moved);
          if (!inPlace) add(this.feature(place, "numbers", label), is.length > 0 ? 1 : -1);
        }
      }
    }
    // A token that an observer only repeats from its query, before and after, does not show a call.
    for (const [place, counts] of measure.tokens)
      if ([...counts.values()].every((one) => one <= 0)) measure.tokens.delete(place);
    return measure;
  }

  private split(leaf: Leaf | undefined, { dir, began }: Pick<History, "dir" | "began">): Split {
    const numbers = new Map<string, Exact[]>();
    if (isNumeric(leaf) && !isClock(Number(leaf), began)) numbers.set("", [exact(leaf)]);
    if (leaf === undefined || isNumeric(leaf)) return { words: [], numbers };
    const all = wordsOf(String(leaf), dir);
    for (const [index, word] of all.entries()) {
      if (!isNumeral(word)) continue;
      const previous = all[index - 1] ?? "";
      // A number on a line of its own is not of a kind with the ids that begin other lines.
      const label = this.vocabulary.has(previous) ? previous : all.length === 1 ? "" : `word ${index + 1}`;
      if (!numbers.get(label)?.push(Number(word))) numbers.set(label, [Number(word)]);
    }
    return { words: all.filter((word) => !isNumeral(word) && word !== "§call§"), numbers };
  }
}

/** A feature as a user would name it. */
export function describeFeature({ place, kind, label }: Feature): string {
  const word = JSON.stringify(label.replace(/§setup(\d+)§/, "{{setup.$1.token}}").replace("§failed§", "an error"));
  const where = JSON.stringify(place.name);
  if (kind === "word") return `the count of ${word} in ${where}`;
  if (kind === "records" || kind === "numbers") return `the number of records in ${where}`;
  return label === "" || label === "word 1" || place.name.endsWith(label) ? where : `the number at ${word} in ${where}`;
}
