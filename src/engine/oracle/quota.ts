// Scarcity with no refusal: the first few calls get one word, such as "confirmed", and all later ones another.
import { callsOf, eventsOf, type History } from "../model/history.js";
import type { Samples } from "./inference/samples.js";
import { amountIn, type Feature } from "./measure.js";

export interface Quota {
  /** The word that runs out. */
  feature: Feature;
  /** How many calls get it, and how often it then shows. */
  calls: number;
  most: number;
  /** A call still did not get it after a pause and a restart. */
  lasts: boolean;
}

/** `traced` is the control that ends in such a call. */
export function learnQuota({ series: [steps = []], reader }: Samples, traced: History | undefined): Quota | undefined {
  const words = [...(steps.at(-1)?.measure.amounts.keys() ?? [])].filter(
    ({ kind, label, place }) => kind === "word" && !place.isName && !/\d|§/.test(label),
  );
  const movesOf = (word: Feature): number[] =>
    steps.map(({ measure }, index) => amountIn(measure, word) - amountIn(steps[index - 1]?.measure, word));
  const isMovedBy = (word: Feature, from: number, to: number): boolean =>
    movesOf(word).every((move, index) => (index >= from && index < to ? move > 0 : move === 0));
  for (const feature of words) {
    const calls = movesOf(feature).indexOf(0);
    // One last call that differs may be chance.
    if (calls < 1 || calls > steps.length - 2 || !isMovedBy(feature, 0, calls)) continue;
    if (!words.some((other) => other.place.source === feature.place.source && isMovedBy(other, calls, steps.length)))
      continue;
    const most = amountIn(steps.at(-1)?.measure, feature);
    const later = traced && eventsOf(traced, "state").find(({ label }) => label === LATER_CALL);
    const lasts =
      later !== undefined &&
      traced !== undefined &&
      callsOf(traced).length > calls &&
      amountIn(reader.measure(traced, later), feature) === most;
    return { feature, calls, most, lasts };
  }
  return undefined;
}

/** The label of the traced control's reading after that call. */
export const LATER_CALL = "later-call";
