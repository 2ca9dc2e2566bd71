// The store holds the whole of each history, so a stored run can be judged again.
import { expect } from "vitest";
import { learn } from "../dist/src/engine/oracle/baseline.js";
import { judge } from "../dist/src/engine/run/judge.js";
import { verdictOf, violationsIn } from "./support/histories.js";
import { notes, planOf } from "./support/plans.js";
import { NO_LATE_WRITES, test } from "./support/project.js";
import { storedTrials } from "./support/stored-histories.js";

test("histories rebuilt from the store get the stored verdicts", async ({ project }) => {
  project.waits = NO_LATE_WRITES;
  const { run, findings } = await project.run(planOf(notes({ STORE: "racy" }), ["race"]));
  const trials = storedTrials(project.root, run);
  const controls = Object.fromEntries(
    trials.filter(({ label }) => label.control).map(({ label, history }) => [label.control, history]),
  );
  const baseline = learn(controls, { isolated: true });
  const judgements = trials.map(({ history }) => judge(history, baseline, controls));

  expect(trials.map(({ label, verdict }) => `${label.control ?? label.fault} ${verdict}`).sort()).toEqual([
    "once pass",
    "race fail",
    "series pass",
    "traced pass",
    "twice pass",
  ]);
  expect(judgements.map(verdictOf)).toEqual(trials.map(({ verdict }) => verdict));
  expect(judgements.flatMap(violationsIn)).toContain("error lost-write");
  expect(judgements[trials.findIndex(({ label }) => label.fault)].violations[0].violation.observed).toBe(
    findings.find(({ check }) => check === "lost-write").observed,
  );
});
