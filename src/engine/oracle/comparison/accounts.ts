import type { Call } from "../../model/history.js";
import type { Amount } from "../inference/amounts.js";
import { expectedAmount } from "../inference/growth.js";
import { amountIn, sameAmount } from "../measure.js";
import { precedes, type Situation } from "./situation.js";

/** One account of what happened: these calls were applied, and `last` after the others. */
export interface Account {
  calls: Call[];
  last?: Call;
}

export type Discrepancy = "repeated" | "short" | "half" | "odd";

export const sourceOf = ({ feature }: Amount): string => feature.place.source;

/** Every account in which `certain` and any of `open` were applied, the fewest calls first. */
export function accountsOf(certain: readonly Call[], open: readonly Call[], ordered: boolean): Account[] {
  const sets = open.reduce<Call[][]>((all, call) => all.flatMap((set) => [set, [...set, call]]), [[...certain]]);
  return sets
    .sort((a, b) => a.length - b.length)
    .flatMap((calls) => {
      const lasts = ordered ? calls.filter((call) => !calls.some((other) => precedes(call, other))) : [];
      return lasts.length > 0 ? lasts.map((last) => ({ calls, last })) : [{ calls }];
    });
}

export function due({ growth }: Amount, { calls, last }: Account): number | undefined {
  return expectedAmount(
    growth,
    calls.map(({ n }) => n),
    last?.n,
  );
}

/** Whether an amount is what it would be had a call been applied once for each of its attempts. */
export function isRepeat(amount: Amount, account: Account, situation: Situation): boolean {
  const seen = amountIn(situation.measure, amount.feature);
  const wanted = due(amount, account) ?? 0;
  return account.calls.some((call) => {
    const next = due(amount, { calls: [...account.calls, call], last: call });
    const steps = [due(amount, { calls: [call], last: call }), amount.again, next === undefined ? next : next - wanted];
    const extras = Array.from({ length: situation.attemptsOf(call) - 1 }, (_, index) => index + 1);
    return steps.some((step) => step && extras.some((extra) => sameAmount(seen, wanted + extra * step)));
  });
}

export function discrepancyOf(
  amount: Amount,
  best: Account,
  others: readonly Account[],
  situation: Situation,
): Discrepancy {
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
