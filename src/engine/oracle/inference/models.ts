// Names for what was inferred, and what a plan or a regression says in its place.
import type { ModelName, PartModel } from "../../model/plan.js";
import { amountIn } from "../measure.js";
import { type Amount, requireGrowth } from "./amounts.js";
import { accumulates } from "./growth.js";
import type { Samples } from "./samples.js";
import { countIn, type TokenPart } from "./token-parts.js";

const ALL = Number.POSITIVE_INFINITY;

function modelOfPart({ name: part, keeps, repeats }: TokenPart): PartModel {
  if (keeps === ALL) return { part, model: repeats ? "log" : "set" };
  return keeps === 1 ? { part, model: "register" } : { part, model: "bounded", keeps };
}

function modelOfAmount({ feature, growth, inPlace, again }: Amount): PartModel {
  const adding = inPlace ? "counter" : again === 0 ? "set" : "log";
  const isSteady = growth.by !== "count" || growth.step !== undefined;
  return { part: feature.place.name, model: accumulates(growth) && isSteady ? adding : "register" };
}

export function firstOfEachPart<Entry extends { part: string }>(all: readonly Entry[]): Entry[] {
  const seen = new Set<string>();
  return all.filter(({ part }) => seen.size < seen.add(part).size);
}

/** One for each part. Beside tokens, the other fields of the same records are not listed. */
export function modelsOf(tokens: readonly TokenPart[], amounts: readonly Amount[]): PartModel[] {
  const held = amounts.filter(({ role, inPlace }) => role !== "unclear" && (inPlace || tokens.length === 0));
  const all = [...tokens.map(modelOfPart), ...held.map(modelOfAmount).sort((a, b) => rank(b) - rank(a))];
  return firstOfEachPart(all);
}

const rank = ({ model }: PartModel): number => ({ register: 0, bounded: 1, counter: 2, log: 3, set: 3 })[model];
const keepsOf = ({ model, keeps }: Omit<PartModel, "part">): number =>
  model === "register" ? 1 : model === "bounded" ? (keeps ?? 2) : ALL;

export interface Parts {
  tokens: TokenPart[];
  amounts: Amount[];
}

/** The parts that a model for the whole state is about: not a log of requests, where there is anything else. */
function mainParts(tokens: readonly TokenPart[]): readonly TokenPart[] {
  const others = tokens.filter(({ appendOnly, repeats }) => !(appendOnly && repeats));
  return others.length > 0 ? others : tokens;
}

/** Makes the parts do at least what the model says. Returns false if none of them could. */
function raise({ tokens, amounts }: Parts, wanted: Omit<PartModel, "part">, samples: Samples): boolean {
  const { model } = wanted;
  if (model !== "counter" && tokens.length > 0) {
    const keeps = keepsOf(wanted);
    const main = mainParts(tokens);
    for (const part of main.some((one) => one.keeps >= keeps) ? [] : main)
      Object.assign(part, { keeps, retention: keeps === ALL ? "all" : "given" });
    return true;
  }
  if (model === "register" || model === "bounded") return amounts.length > 0;
  const fitting = amounts.filter(
    ({ feature }) => (model === "counter") === ["number", "decrease"].includes(feature.kind),
  );
  const adding = fitting.filter(({ growth }) => accumulates(growth));
  const chosen = adding.length > 0 ? adding.filter(({ inPlace }) => inPlace || model !== "counter") : fitting;
  // The same element, added to a set again, rightly changes nothing.
  for (const amount of model === "set" ? [] : chosen) requireGrowth(amount, amountIn(samples.once, amount.feature));
  return chosen.length > 0;
}

/** `expect.model`. Returns false if the state has no part that it could be about. */
export function applyModel(parts: Parts, model: ModelName, samples: Samples): boolean {
  if (model !== "register" && model !== "bounded") return raise(parts, { model }, samples);
  const last = samples.series[0]?.at(-1);
  for (const part of mainParts(parts.tokens)) {
    const held = last?.calls.filter(({ n }) => countIn(last.measure, part.places, n) > 0).length ?? 1;
    const keeps = model === "register" ? 1 : Math.max(1, held);
    if (part.keeps !== keeps || part.retention !== "newest") Object.assign(part, { keeps, retention: "given" });
  }
  return parts.tokens.length + parts.amounts.length > 0;
}

/**
 * A regression's models: each part must still do what it did. A fix may store the data in another way, so where the
 * strongest part has gone, its model is asked of the state as a whole. Returns the model that nothing could meet.
 */
export function keepModels(
  parts: Parts,
  models: readonly PartModel[],
  samples: Samples,
  hasToken: boolean,
): ModelName | undefined {
  // A count of the calls is not the calls.
  const ofRecords = models.find(({ model }) => model !== "counter" && model !== "register");
  const keptAsAmount = parts.amounts.some(
    ({ feature }) => feature.place.name === ofRecords?.part && feature.kind === "records",
  );
  if (ofRecords && hasToken && parts.tokens.length === 0 && !keptAsAmount) return ofRecords.model;
  const missing = models.filter((wanted) => {
    const tokens = parts.tokens.filter(({ name }) => name === wanted.part);
    const amounts = parts.amounts.filter(({ feature }) => feature.place.name === wanted.part);
    return !raise({ tokens, amounts }, wanted, samples);
  });
  const [strongest] = missing.sort((a, b) => rank(b) - rank(a));
  if (!strongest || raise(parts, strongest, samples)) return undefined;
  // A counter may have become a list of what was counted.
  const addsUp =
    parts.tokens.some(({ keeps }) => keeps === ALL) || parts.amounts.some(({ growth }) => accumulates(growth));
  return addsUp ? undefined : strongest.model;
}
