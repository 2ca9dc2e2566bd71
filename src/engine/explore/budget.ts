// What exploring may spend.

export const MOST_CALLS = 3000;

export class OutOfBudget extends Error {}

export interface Budget {
  /** How many are left. */
  calls: number;
  /** By `performance.now()`. */
  until: number;
}
