// Sums in which a large integer keeps its last digits, so that a balance of 10^18 is seen to move by 1.
import type { BigInteger } from "../base/json.js";

/** A `bigint` only beyond 2^53. */
export type Exact = number | bigint;

/** The value that a number's digits stand for. Past the range of a `number` it has none that could be counted. */
export function exact(value: number | BigInteger): Exact {
  const near = Number(value);
  if (Math.abs(near) <= Number.MAX_SAFE_INTEGER) return near;
  return !Number.isFinite(near) ? 0 : /^-?\d+$/.test(String(value)) ? BigInt(String(value)) : near;
}

const isWhole = (value: Exact): boolean => typeof value === "bigint" || Number.isInteger(value);

export function plus(a: Exact, b: Exact): Exact {
  if ((typeof a === "number" && typeof b === "number") || !isWhole(a) || !isWhole(b)) return Number(a) + Number(b);
  const sum = BigInt(a) + BigInt(b);
  return Number.isSafeInteger(Number(sum)) ? Number(sum) : sum;
}
