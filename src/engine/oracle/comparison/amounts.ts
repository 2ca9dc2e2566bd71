// Looks for a set of applied calls that explains every amount, and says what is wrong with those that it does not.

import { quote } from "../../base/quote.js";
import { type Call, lastReply } from "../../model/history.js";
import type { Amount } from "../inference/amounts.js";
import type { TokenPart } from "../inference/token-parts.js";
import { amountIn, sameAmount } from "../measure.js";
import { type Account, accountsOf, discrepancyOf, due, isRepeat, sourceOf } from "./accounts.js";
import { mismatchOf } from "./amount-mismatch.js";
import type { Mismatch } from "./mismatch.js";
import type { Situation } from "./situation.js";
import { logsRequests, type TokenView, wouldHold } from "./tokens.js";

export interface AmountComparison {
  mismatches: Mismatch[];
  unsure?: string;
  /** The calls that were applied, by the best account. */
  applied: Call[];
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
