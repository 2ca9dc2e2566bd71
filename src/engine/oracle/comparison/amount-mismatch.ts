// How grave a wrong amount is, given the rest of the state.

import { count, quote } from "../../base/quote.js";
import type { Amount } from "../inference/amounts.js";
import { accumulates } from "../inference/growth.js";
import { amountIn, describeFeature, sameAmount } from "../measure.js";
import { type Account, type Discrepancy, due, sourceOf } from "./accounts.js";
import type { Mismatch } from "./mismatch.js";
import type { Situation } from "./situation.js";
import { logsRequests, type TokenView } from "./tokens.js";

const signed = (value: number): string => `${value > 0 ? "+" : ""}${Math.round(value * 1e6) / 1e6}`;

/** Whether these amounts, together, are as they were after some number of calls in series. */
function matchOneStep(amounts: readonly Amount[], { baseline, measure }: Situation): boolean {
  const steps = [undefined, ...(baseline.samples?.series[0] ?? []).map((step) => step.measure)];
  return steps.some((step) =>
    amounts.every(({ feature }) => sameAmount(amountIn(step, feature), amountIn(measure, feature))),
  );
}

/** As when a journal is replayed twice. What goes up by one may also count recoveries, so it shows nothing. */
function showsMoreCallsThanWereSent({ feature, growth }: Amount, { measure, calls, attemptsOf }: Situation): boolean {
  if (growth.by !== "count" || !growth.step || sameAmount(Math.abs(growth.step), 1)) return false;
  const shown = 1 + (amountIn(measure, feature) - (growth.totals[1] ?? 0)) / growth.step;
  return (
    sameAmount(shown, Math.round(shown)) && Math.round(shown) > calls.reduce((sum, call) => sum + attemptsOf(call), 0)
  );
}

interface Context {
  situation: Situation;
  tokens: TokenView;
  amounts: readonly Amount[];
  discrepancies: ReadonlyMap<Amount, Discrepancy>;
  best: Account;
}

/** What one wrong amount comes to: a mismatch, a reason to doubt, or nothing. */
export function mismatchOf(amount: Amount, context: Context): Mismatch | string | undefined {
  const { situation, tokens, amounts, discrepancies, best } = context;
  const { baseline, acknowledged } = situation;
  const { feature, role, inPlace, appendOnly } = amount;
  const discrepancy = discrepancies.get(amount);
  const [name, seen, wanted] = [describeFeature(feature), amountIn(situation.measure, feature), due(amount, best) ?? 0];
  const byFiles = baseline.samples?.reader.byFiles ?? false;
  const leads = amounts.filter((one) => one.role === "lead" && sourceOf(one) === sourceOf(amount));
  const certain =
    role === "data" ||
    (role === "lead" && (leads.every((one) => discrepancies.has(one)) || matchOneStep(leads, situation)));
  // The data that is right, and so says that the calls were applied as the account has it.
  const right = [
    ...tokens.parts.map(({ source, appendOnly: isLog, name: part }) => ({
      source,
      isLog,
      name: quote(part),
      isData: false,
    })),
    ...amounts
      .filter((one) => one.role !== "unclear" && !discrepancies.has(one))
      .map((one) => ({
        source: sourceOf(one),
        isLog: one.appendOnly,
        name: describeFeature(one.feature),
        isData: one.role === "data",
      })),
  ];
  const inOtherFile = byFiles ? right.filter(({ source }) => source !== sourceOf(amount)) : [];
  const parts = [feature.place.name];
  // What also counts a repeat that stored nothing is a count of requests, not of the data.
  const countsRequests = Boolean(amount.again) && tokens.parts.some(({ repeats }) => repeats === false);

  if (discrepancy === "repeated") {
    // Beside a value that the call sets, a number that counts along may be its revision.
    const countsAlong = role === "lead" && right.some(({ isData }) => isData);
    const mayBeLog = byFiles && (inOtherFile.length > 0 || (!inPlace && right.length > 0 && tokens.parts.length > 0));
    // The controls show it counting a repeat that left data as it was: beside it, or in a file with nothing wrong.
    const isWitness = (one: Amount): boolean =>
      one.role === "data" &&
      one.again === 0 &&
      (sourceOf(one) === sourceOf(amount) || ![...discrepancies.keys()].map(sourceOf).includes(sourceOf(one)));
    const mayBeRevision =
      countsRequests || (amount.again !== 0 && amounts.some(isWitness)) || amount.again === undefined;
    return {
      kind: "duplicated",
      expected: `The call and its retry take effect once: ${name} changes by ${signed(wanted)}.`,
      observed: `It changed by ${signed(seen)}, as if the call had been made again.`,
      calls: situation.calls.filter((call) => situation.attemptsOf(call) > 1),
      parts,
      twoReadings: !certain || countsAlong || mayBeLog,
      // A revision, or a count of requests, goes up by one.
      blocksPass:
        inPlace && (role === "data" || !mayBeRevision || !sameAmount(amountIn(baseline.samples?.once, feature), 1)),
    };
  }
  if (discrepancy === "short") {
    const ofStored = due(amount, { calls: situation.stored, last: situation.stored.at(-1) }) ?? 0;
    const twoReadings = !certain || (appendOnly && situation.forced && inOtherFile.length > 0);
    return {
      kind: "lost",
      expected: `It changes by ${signed(wanted)}, as in the controls.`,
      observed: `${count(acknowledged.length, "call")} ${acknowledged.length === 1 ? "was" : "were"} acknowledged; ${name} changed by ${signed(seen)}.`,
      calls: acknowledged,
      parts,
      extent:
        seen * ofStored < ofStored ** 2 - 1e-6
          ? "stored-data"
          : sameAmount(seen, 0) && acknowledged.length > 1 && accumulates(amount.growth)
            ? "all-writes"
            : "recent-writes",
      twoReadings,
      blocksPass: twoReadings && !countsRequests,
    };
  }
  const damaged = { kind: "damaged", calls: situation.calls, parts, extent: "recent-writes" } as const;
  if (discrepancy === "half") {
    const inSameFile = right.some(
      ({ source, isLog }) => source === sourceOf(amount) && !isLog && !feature.place.ownFile,
    );
    const isWhole = !byFiles || (inSameFile && (inPlace || !countsRequests));
    const twoReadings = !certain || !isWhole;
    const isElsewhere =
      right.some(({ isLog }) => !isLog) ||
      tokens.parts.some((part) => !logsRequests(part, baseline)) ||
      amounts.some((one) => one.inPlace && !discrepancies.has(one));
    // Where no record shows the calls, a count of them is all that could.
    const isCount =
      !countsRequests && tokens.parts.every(({ appendOnly }) => appendOnly) && right.some(({ isData }) => isData);
    return {
      ...damaged,
      expected: "Each call is applied whole, or not at all.",
      observed:
        right[0]?.name === name
          ? `A call is half applied: one ${name} changed by ${signed(seen)}, where another calls for ${signed(wanted)}.`
          : `A call is half applied: ${name} changed by ${signed(seen)}, where ${right[0]?.name ?? "the rest"} calls for ${signed(wanted)}.`,
      twoReadings,
      blocksPass: twoReadings && inPlace && (role === "data" ? isElsewhere : isCount),
    };
  }
  const observed = `${name.replace(/^t/, "T")} changed by ${signed(seen)}, which no order of the calls gives.`;
  // On real data, others write too.
  if (!baseline.isolated && tokens.parts.length > 0) return undefined;
  if (certain && ((role === "lead" && !showsMoreCallsThanWereSent(amount, situation)) || !baseline.isolated))
    return `The state matches no control. ${observed} Put {{token}} in the call.`;
  const twoReadings = !certain || (appendOnly && inOtherFile.length > 0);
  return { ...damaged, expected: `It changes by ${signed(wanted)}, as in the controls.`, observed, twoReadings };
}
