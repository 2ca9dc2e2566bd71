// The numbers, words and counts of records that calls move, and which of them are data.
import { amountIn, type Feature, isNumber, sameAmount } from "../measure.js";
import { FAILED } from "../reading.js";
import { accumulates, type Growth, movementOf, steadyGrowth } from "./growth.js";
import { agreedFeatures, type Samples } from "./samples.js";
import type { TokenPart } from "./token-parts.js";

export interface Amount {
  feature: Feature;
  growth: Growth;
  /**
   * `data`: an experiment ties it to what the call was given. `lead`: nothing better shows the call in its source, so
   * the leads of a source are the effect, together. `unclear`: a count of the data, or bookkeeping such as a revision.
   */
  role: "data" | "lead" | "unclear";
  /** What the same call adds when it is made again. Absent without that control. */
  again?: number;
  /** Calls change a number that is there, and do not just add records with numbers in them. */
  inPlace: boolean;
  /** A restart left it as it was, or none was tried. */
  durable: boolean;
  appendOnly: boolean;
}

/** What the plan supplies, and so is no accident of the target's. */
export interface Given {
  words: ReadonlySet<string>;
  /** In the first call's arguments. */
  numbers: readonly number[];
  callsDiffer: boolean;
  isolated: boolean;
}

export interface Amounts {
  amounts: Amount[];
  passedOver: Array<{ feature: Feature; reason: string }>;
}

function isInPlace(feature: Feature, { reader, once, twice, series: [steps = []] }: Samples): boolean {
  if (feature.kind !== "number") return feature.kind === "decrease";
  const numbers = reader.measurer.feature(feature.place, "numbers", feature.label);
  const pairs = [[undefined, once], twice ?? [], [steps[0]?.measure, steps[1]?.measure]];
  const same = (one: Feature, [a, b]: (typeof pairs)[number]): boolean =>
    sameAmount(amountIn(a, one), amountIn(b, one));
  return pairs.some((pair) => pair[1] && !same(feature, pair) && same(numbers, pair));
}

/** Whether the amount depends on a number that the call is given. */
function followsArgument(feature: Feature, growth: Growth, { once, varied }: Samples, given: Given): boolean {
  const first = amountIn(once, feature);
  if (growth.by !== "count") return true;
  const moved = varied.map((measure) => amountIn(measure, feature));
  // A size in bytes grows a little with the number's digits.
  const follows = (by: number): boolean =>
    by > Math.abs(first) / 10 || given.numbers.some((number) => number > 1 && sameAmount(by, number));
  if (moved.some((other) => other !== 0 && follows(Math.abs(other - first)))) return true;
  // Where the experiment could not be made. Anything may go up by one.
  const matches = given.numbers.some(
    (number) => Math.abs(number) !== 1 && sameAmount(Math.abs(number), Math.abs(first)),
  );
  return matches && varied.length < given.numbers.length;
}

function isData(amount: Amount, samples: Samples, given: Given, tokens: readonly TokenPart[]): boolean {
  const { feature, growth, inPlace } = amount;
  if (feature.kind === "word") return given.words.has(feature.label) || feature.label === FAILED;
  if (!isNumber(feature)) return false;
  // Revisions, ids and counts of requests never go down.
  const falls = inPlace && growth.by === "count" && (growth.step ?? amountIn(samples.once, feature)) < 0;
  // A number filed under the call's token, which shows nowhere else, is all that the call stores.
  const isTally = feature.place.keyedByToken && tokens.every(({ name }) => name === feature.place.name);
  return falls || isTally || followsArgument(feature, growth, samples, given);
}

export function inferAmounts(
  samples: Samples,
  given: Given,
  tokens: readonly TokenPart[],
  logs: ReadonlySet<string>,
): Amounts {
  const { once, idle, twice, series, restarted, sources } = samples;
  const agreed = new Set(agreedFeatures(samples));
  const inSeries = series.flat().flatMap(({ measure }) => [...measure.amounts.keys()]);
  const passedOver: Amounts["passedOver"] = [];
  const skipping = new Map<Amount, number[]>();
  const all = [
    ...new Set([
      ...once.amounts.keys(),
      ...(given.callsDiffer || (tokens.length === 0 && series.length > 1) ? inSeries : []),
    ]),
  ].flatMap((feature) => {
    if (feature.kind === "numbers" || logs.has(feature.place.source)) return [];
    const first = amountIn(once, feature);
    const movement = series[0]?.length
      ? movementOf(feature, series, given.callsDiffer)
      : { growth: { by: "count", totals: [0, first] } satisfies Growth };
    if (!movement || !(agreed.has(feature) || samples.firsts.every(({ amounts }) => !amounts.has(feature)))) {
      const reason = idle?.amounts.has(feature)
        ? "A reading changes it too."
        : "It differs from one control to the next.";
      if (isNumber(feature)) passedOver.push({ feature, reason });
      return [];
    }
    const amount: Amount = {
      feature,
      growth: movement.growth,
      role: "unclear",
      again: twice && amountIn(twice[1], feature) - amountIn(twice[0], feature),
      inPlace: isInPlace(feature, samples),
      durable: !restarted || sameAmount(amountIn(restarted, feature), first),
      appendOnly: sources.appendOnly.has(feature.place.source),
    };
    if (isData(amount, samples, given, tokens)) amount.role = "data";
    if ("skips" in movement && movement.skips) skipping.set(amount, movement.skips);
    return amount;
  });

  // What gains just what the data loses is the other side of a transfer.
  const losses = all.filter(({ role, feature }) => role === "data" && feature.kind === "decrease");
  for (const amount of all.filter(({ feature, inPlace }) => feature.kind === "number" && inPlace)) {
    const gain = amountIn(once, amount.feature);
    const mirrors = ({ feature }: Amount): boolean =>
      sameAmount(gain, -amountIn(once, feature)) && (gain !== 1 || feature.place === amount.feature.place);
    if (losses.some(mirrors)) amount.role = "data";
  }
  const sound = all.filter((amount) => !skipping.has(amount) || isDropping(amount, all, skipping, tokens));
  const useful = sound.filter((amount) => isWorthHolding(amount, sound, tokens, given));
  if (tokens.length === 0) markLeads(useful);
  const survives = tokens.some(({ durable }) => durable) || useful.some((one) => one.durable && one.role !== "unclear");
  const amounts = useful.filter((amount) => {
    const { feature, role, durable } = amount;
    if (durable || !survives) return true;
    if (role !== "data" && isNumber(feature)) passedOver.push({ feature, reason: "A restart changes it." });
    // Data that a restart takes further, as by replaying a journal, is not forgotten: it is wrong.
    amount.durable = amountIn(restarted, feature) / amountIn(once, feature) > 1;
    return role === "data";
  });
  return { amounts: amounts.filter(({ role, growth }) => role !== "unclear" || mayRepeat(growth)), passedOver };
}

/** An unclear amount is held only to the plainest rule, that each call moves it alike. */
const mayRepeat = (growth: Growth): boolean =>
  growth.by === "count" && (growth.step === undefined ? growth.totals.length === 2 : accumulates(growth));

/** An amount that some calls leave alone shows a dropped write if it is data, or if nothing else moved either. */
function isDropping(
  amount: Amount,
  all: readonly Amount[],
  skipping: ReadonlyMap<Amount, number[]>,
  tokens: readonly TokenPart[],
): boolean {
  if (amount.role === "data") return tokens.every(({ retention }) => retention === "all" || retention === "gaps");
  const others = all.filter((other) => !other.appendOnly && other.feature.place.source === amount.feature.place.source);
  return tokens.length === 0 && others.every((other) => skipping.has(other) || !accumulates(other.growth));
}

function isWorthHolding(amount: Amount, all: readonly Amount[], tokens: readonly TokenPart[], given: Given): boolean {
  const { feature, role, inPlace, appendOnly } = amount;
  // On real data a list may be one page of many, so what its records add up to says nothing.
  if (!given.isolated && tokens.length > 0) return inPlace;
  if (role === "data") return true;
  // The names of fields are layout.
  if (feature.kind === "word" && feature.place.isName) return false;
  // Ids and times in new records. The count of those records says all that they could.
  if (isNumber(feature) && !inPlace && (tokens.length > 0 || accumulates(amount.growth))) return false;
  const shownElsewhere = tokens.length > 0 || all.some((other) => !other.appendOnly);
  return !(appendOnly && shownElsewhere);
}

/** With no token to go by, the best evidence in each source stands for the call: what adds up, or else what is set. */
function markLeads(amounts: readonly Amount[]): void {
  const hasData = amounts.some(({ role }) => role === "data");
  for (const source of new Set(amounts.map(({ feature }) => feature.place.source))) {
    const own = amounts.filter(({ feature }) => feature.place.source === source);
    const moving = own.filter(({ growth, again }) => accumulates(growth) || Boolean(again));
    if (moving.some(({ role }) => role === "data")) continue;
    const values = own.filter(({ feature }) => feature.kind !== "records");
    const leads = moving.length > 0 ? moving : hasData ? [] : values.length > 0 ? values : own;
    for (const lead of leads) lead.role = "lead";
    // What the call sets shows that it was applied at all, whatever else counts along.
    for (const set of values.filter((one) => one.feature.kind === "word" && one.role === "unclear"))
      if (!hasData && !moving.includes(set)) set.role = "data";
  }
}

/** Holds an amount to adding up, whatever the series showed. */
export function requireGrowth(amount: Amount, first: number): void {
  if (!accumulates(amount.growth) || (amount.growth.by === "count" && amount.growth.step === undefined))
    amount.growth = steadyGrowth(first, first);
  amount.role = "data";
}
