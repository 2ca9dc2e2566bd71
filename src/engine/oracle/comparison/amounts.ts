// Looks for a set of applied calls that explains every amount, and says what is wrong with those that it does not.
import { count, quote } from "../../base/quote.js";
import { type Call, lastReply } from "../../model/history.js";
import type { Amount } from "../inference/amounts.js";
import { accumulates, expectedAmount } from "../inference/growth.js";
import type { TokenPart } from "../inference/token-parts.js";
import { amountIn, describeFeature, sameAmount } from "../measure.js";
import type { Mismatch } from "./mismatch.js";
import { precedes, type Situation } from "./situation.js";
import { logsRequests, type TokenView, wouldHold } from "./tokens.js";

/** One account of what happened: these calls were applied, and `last` after the others. */
interface Account {
  calls: Call[];
  last?: Call;
}

type Discrepancy = "repeated" | "short" | "half" | "odd";

export interface AmountComparison {
  mismatches: Mismatch[];
  unsure?: string;
  /** The calls that were applied, by the best account. */
  applied: Call[];
}

const signed = (value: number): string => `${value > 0 ? "+" : ""}${Math.round(value * 1e6) / 1e6}`;
const sourceOf = ({ feature }: Amount): string => feature.place.source;

/** Every account in which `certain` and any of `open` were applied, the fewest calls first. */
function accountsOf(certain: readonly Call[], open: readonly Call[], ordered: boolean): Account[] {
  const sets = open.reduce<Call[][]>((all, call) => all.flatMap((set) => [set, [...set, call]]), [[...certain]]);
  return sets
    .sort((a, b) => a.length - b.length)
    .flatMap((calls) => {
      const lasts = ordered ? calls.filter((call) => !calls.some((other) => precedes(call, other))) : [];
      return lasts.length > 0 ? lasts.map((last) => ({ calls, last })) : [{ calls }];
    });
}

function due({ growth }: Amount, { calls, last }: Account): number | undefined {
  return expectedAmount(
    growth,
    calls.map(({ n }) => n),
    last?.n,
  );
}

export function compareAmounts(situation: Situation, tokens: TokenView): AmountComparison {
  const { baseline, measure, acknowledged, unknown, refused, restarted } = situation;
  // A log of requests also has the calls that were refused, or never carried out.
  const logs = tokens.parts.filter((part) => logsRequests(part, baseline));
  const amounts = baseline.amounts.filter(
    (amount) => (amount.durable || !restarted) && !logs.some(({ source }) => source === sourceOf(amount)),
  );
  const ordered = amounts.some(({ growth }) => growth.by === "last");
  const fits = (amount: Amount, account: Account): boolean =>
    sameAmount(amountIn(measure, amount.feature), due(amount, account) ?? amountIn(measure, amount.feature));

  // Tokens say what became of an unacknowledged call, unless all that shows it may be a log.
  const rewritten = tokens.parts.filter(({ appendOnly }) => !appendOnly);
  const telling = (call: Call): TokenPart[] =>
    (rewritten.length > 0 ? rewritten : tokens.parts).filter(
      (part) => !logs.includes(part) && wouldHold(part, call, situation),
    );
  const holders = (call: Call): number => telling(call).filter((part) => tokens.shows(part, call) > 0).length;
  const isShown = (call: Call): boolean => holders(call) > 0 && holders(call) === telling(call).length;
  const shown = [
    ...unknown,
    ...refused.filter(() => rewritten.length > 0 || amounts.every(({ appendOnly }) => appendOnly)),
  ].filter(isShown);
  const open = unknown.filter((call) => !isShown(call) && (telling(call).length === 0 || holders(call) > 0));
  // A retry that applied twice is a lesser thing to assume than a state that no calls could have made.
  const costOf = (one: Amount, account: Account): number =>
    fits(one, account)
      ? 0
      : (one.role === "unclear" ? 1 : 2 * amounts.length) *
        (isRepeat(one, account, situation) ? 1 : 4 * amounts.length);
  const wrongIn = (account: Account): number => amounts.reduce((sum, one) => sum + costOf(one, account), 0);
  const [best = { calls: [] }] = accountsOf([...acknowledged, ...shown], open, ordered)
    .map((account) => ({ ...account, wrong: wrongIn(account) }))
    .sort((a, b) => a.wrong - b.wrong);
  const applied: Call[] = best.calls;
  const strong = amounts.filter(({ role }) => role !== "unclear");
  if (tokens.parts.length === 0 && strong.length > 0 && strong.every((amount) => due(amount, best) === undefined))
    return {
      mismatches: [],
      applied,
      unsure: "The controls do not show what these calls should add up to. Put {{token}} in the call.",
    };
  const wrong = amounts.filter((amount) => !fits(amount, best));
  if (wrong.length === 0) return { mismatches: [], applied };

  const others = accountsOf(acknowledged, [...unknown, ...refused], ordered);
  const withRefused = others.find(
    (account) => account.calls.some((call) => refused.includes(call)) && strong.every((one) => fits(one, account)),
  );
  if (withRefused && tokens.parts.length === 0 && wrong.some((amount) => strong.includes(amount))) {
    const calls = refused.filter((call) => withRefused.calls.includes(call));
    const observed = `The reply was ${quote(calls.map(lastReply)[0] ?? "")}, and the state changed as if the call had succeeded.`;
    const expected = "A call that is answered with an error changes nothing.";
    return {
      mismatches: [{ kind: "appliedThoughRefused", expected, observed, calls, parts: [] }],
      applied: withRefused.calls,
    };
  }

  // One more than is due may be a repeat, unless its own source holds the token of a call that was left half applied.
  const isOfHalf = (amount: Amount): boolean => {
    const isHere = (call: Call): boolean =>
      telling(call).some((part) => part.source === sourceOf(amount) && tokens.shows(part, call) > 0);
    const halves = open.filter((call) => !applied.includes(call) && isHere(call));
    return halves.length > 0 && fits(amount, { calls: [...applied, ...halves], last: halves.at(-1) });
  };
  const discrepancies = new Map(
    wrong.map((amount) => [amount, isOfHalf(amount) ? "half" : discrepancyOf(amount, best, others, situation)]),
  );
  const context = { situation, tokens, amounts, discrepancies, best };
  const judged = wrong.map((amount) => mismatchOf(amount, context));
  return {
    mismatches: judged.filter((one) => typeof one === "object"),
    unsure: judged.find((one) => typeof one === "string"),
    applied,
  };
}

/** Whether an amount is what it would be had a call been applied once for each of its attempts. */
function isRepeat(amount: Amount, account: Account, situation: Situation): boolean {
  const seen = amountIn(situation.measure, amount.feature);
  const wanted = due(amount, account) ?? 0;
  return account.calls.some((call) => {
    const next = due(amount, { calls: [...account.calls, call], last: call });
    const steps = [due(amount, { calls: [call], last: call }), amount.again, next === undefined ? next : next - wanted];
    const extras = Array.from({ length: situation.attemptsOf(call) - 1 }, (_, index) => index + 1);
    return steps.some((step) => step && extras.some((extra) => sameAmount(seen, wanted + extra * step)));
  });
}

/** Whether these amounts, together, are as they were after some number of calls in series. */
function matchOneStep(amounts: readonly Amount[], { baseline, measure }: Situation): boolean {
  const steps = [undefined, ...(baseline.samples?.series[0] ?? []).map((step) => step.measure)];
  return steps.some((step) =>
    amounts.every(({ feature }) => sameAmount(amountIn(step, feature), amountIn(measure, feature))),
  );
}

function discrepancyOf(amount: Amount, best: Account, others: readonly Account[], situation: Situation): Discrepancy {
  const seen = amountIn(situation.measure, amount.feature);
  const wanted = due(amount, best) ?? 0;
  if (isRepeat(amount, best, situation)) return "repeated";
  if (others.some((account) => sameAmount(seen, due(amount, account) ?? Number.NaN))) return "half";
  const { acknowledged } = situation;
  const fewer = acknowledged.map((last, index) =>
    due(amount, { calls: acknowledged.slice(0, index), last: acknowledged[index - 1] ?? last }),
  );
  const lies = (start: number): boolean => (seen - start) * (wanted - seen) > 0;
  const wentBack = acknowledged.length > 0 && amount.growth.by !== "last" && seen * wanted < 0;
  return wentBack || fewer.some((total) => total !== undefined && (sameAmount(seen, total) || lies(total)))
    ? "short"
    : "odd";
}

interface Context {
  situation: Situation;
  tokens: TokenView;
  amounts: readonly Amount[];
  discrepancies: ReadonlyMap<Amount, Discrepancy>;
  best: Account;
}

/** What one wrong amount comes to: a mismatch, a reason to doubt, or nothing. */
function mismatchOf(amount: Amount, context: Context): Mismatch | string | undefined {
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
      observed: `A call is half applied: ${name} changed by ${signed(seen)}, where ${right[0]?.name ?? "the rest"} calls for ${signed(wanted)}.`,
      twoReadings,
      blocksPass: twoReadings && inPlace && (role === "data" ? isElsewhere : isCount),
    };
  }
  const observed = `${name.replace(/^t/, "T")} changed by ${signed(seen)}, which no order of the calls gives.`;
  // On real data, others write too.
  if (!baseline.isolated && tokens.parts.length > 0) return undefined;
  if (certain && (role === "lead" || !baseline.isolated))
    return `The state matches no control. ${observed} Put {{token}} in the call.`;
  const twoReadings = !certain || (appendOnly && inOtherFile.length > 0);
  return { ...damaged, expected: `It changes by ${signed(wanted)}, as in the controls.`, observed, twoReadings };
}
