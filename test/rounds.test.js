import { expect, test } from "vitest";
import { missChance } from "../dist/src/engine/base/statistics.js";
import { regressionOf } from "../dist/src/engine/jobs/regression/format.js";

const roundsOf = (fault, seen, of) => regressionOf({ fault, rounds: { seen, of } }, {}).limits.repeat;

test("a regression runs 3 rounds, 10 where chance plays a part, and never over 200", () => {
  expect(roundsOf("lost-reply", 1, 1)).toBe(3);
  expect(roundsOf("race", 1, 1)).toBe(10);
  expect(roundsOf("lost-reply", 9, 10)).toBe(10);
  expect(roundsOf("race", 1, 1000)).toBe(200);
});

test("a flaky one runs just enough for the chance that its result reports to be 1%", () => {
  const [baseline, rounds] = [{ failed: 3, of: 10 }, roundsOf("race", 3, 10)];
  expect(missChance(baseline, rounds)).toBeLessThanOrEqual(0.01);
  expect(missChance(baseline, rounds - 1)).toBeGreaterThan(0.01);
});
