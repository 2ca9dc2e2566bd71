// Laws of judging, over generated stores and schedules. SEED and RUNS in the environment search further.
import fc from "fast-check";
import { expect, test } from "vitest";
import { plantedCases, soundCases } from "./support/generated-schedules.js";
import { namings, targetOf } from "./support/generated-stores.js";
import { Simulation, verdictOf, violationsIn } from "./support/histories.js";

const settings = (runs) => ({ seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? runs) });

function judged({ store, claims, trials }, names) {
  const simulation = new Simulation(targetOf(store, names, claims));
  return {
    simulation,
    judgements: trials.map(({ fault, schedule }) => simulation.judge(simulation.under(fault, schedule))),
  };
}

const errorsIn = ({ violations }) =>
  violations.flatMap(({ violation }) => (violation.level === "error" ? violation.observed : []));

test("a sound store never gets an error", () => {
  const verdicts = [];
  fc.assert(
    fc.property(soundCases, namings, (sound, names) => {
      const { simulation, judgements } = judged(sound, names);
      expect([...simulation.judgeControls(), ...judgements].flatMap(errorsIn)).toEqual([]);
      verdicts.push(...judgements.map(verdictOf));
    }),
    settings(45),
  );
  // An engine that doubted everything would keep every law here.
  expect(verdicts.filter((verdict) => verdict === "pass").length).toBeGreaterThan(verdicts.length / 2);
});

test.for(Object.keys(plantedCases))("a store with a planted %s never passes", (kind) => {
  fc.assert(
    fc.property(plantedCases[kind], namings, (planted, names) => {
      for (const [index, judgement] of judged(planted, names).judgements.entries()) {
        if (verdictOf(judgement) !== "pass") continue;
        const { warningAtMost } = planted.trials[index];
        expect(warningAtMost, `Trial ${index + 1} passed.`).toBeTruthy();
        expect(violationsIn(judgement)).toContain(`warning ${warningAtMost}`);
      }
    }),
    settings(25),
  );
});

test("renaming every field and file changes no verdict", () => {
  const results = (one, names) => {
    const { simulation, judgements } = judged(one, names);
    return [...simulation.judgeControls(), ...judgements].map((each) => [verdictOf(each), ...violationsIn(each)]);
  };
  fc.assert(
    fc.property(fc.oneof(soundCases, ...Object.values(plantedCases)), namings, namings, (one, names, others) => {
      expect(results(one, others)).toEqual(results(one, names));
    }),
    settings(20),
  );
});
