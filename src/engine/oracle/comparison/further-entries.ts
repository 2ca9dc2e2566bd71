// A call may come to have more entries than one call showed at once, and none of them be a repeat: a worker logs that
// its job has finished, or a cancel is undone by a reversing entry.
import { quote } from "../../base/quote.js";
import type { Samples } from "../inference/samples.js";
import { amountIn, type Feature } from "../measure.js";
import type { Situation } from "./situation.js";
import type { TokenView } from "./tokens.js";

/** Why a call that was sent once, and shows too often, can be called neither right nor wrong. */
export function whyExtraIsUnsure(situation: Situation, view: TokenView, { firsts }: Samples): string | undefined {
  const { calls, measure, attemptsOf } = situation;
  const wordsAt = ({ place }: Feature, first: (typeof firsts)[number]): string =>
    [...first.amounts.keys()].flatMap((one) => (one.kind === "word" && one.place === place ? one.label : [])).join();
  for (const part of view.parts) {
    const call = calls.find((one) => attemptsOf(one) === 1 && view.shows(part, one) > part.most);
    // Where the controls differ from each other, a new word is only a random id.
    const isNew = (feature: Feature): boolean =>
      feature.kind === "word" &&
      feature.place.source === part.source &&
      !feature.place.isName &&
      /^\p{L}{3,}$/u.test(feature.label) &&
      amountIn(measure, feature) > 0 &&
      firsts.every(
        (first) => !first.amounts.has(feature) && wordsAt(feature, first) === wordsAt(feature, firsts[0] ?? first),
      );
    const word = call && [...measure.amounts.keys()].find(isNew);
    if (call && word)
      return `Call ${call.n} shows more often than after one call, beside a word that no control had: ${quote(word.label)}. That may be a later entry about the call, and no repeat. Observe what the entries add up to, or state it with expect.invariant.`;
  }
  return undefined;
}
