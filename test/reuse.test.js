import { describe } from "vitest";
import { entries, fixture, found, notes, planOf } from "./support/plans.js";
import { alive, NO_LATE_WRITES, test } from "./support/project.js";

const ADD = { name: "add", call: { tool: "add", arguments: { text: "{{token}}" } }, observe: { tool: "list" } };
const FAULTS = ["lost-reply", "stdin-close", "bad-arguments", "awkward-text"];

async function run(project, env, faults = FAULTS) {
  project.waits = NO_LATE_WRITES;
  const target = { ...notes({ ...env, STARTS: project.path("starts") }), args: [fixture("diary.mjs")] };
  const result = await project.run(planOf(target, faults, ADD));
  const trials = [];
  for (const trial of await project.items(result.run, "trials")) {
    const starts = (await project.items(trial.id, "events")).filter(({ kind }) => kind === "start");
    trials.push({ ...trial, starts: starts.length, reused: starts[0]?.reused === true });
  }
  return { result, trials, started: entries(project.read("starts")) };
}

const reusing = (trials) => trials.filter(({ fault, reused }) => fault && reused);

describe.concurrent("a process that has met no fault", () => {
  test("serves the next trial, and is ended with the run", async ({ project, expect }) => {
    const { result, trials, started } = await run(project, {}, [...FAULTS, "cancel", "race"]);
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
    expect(reusing(trials).length).toBeGreaterThan(0);
    expect(reusing(trials).filter(({ fault }) => !FAULTS.includes(fault))).toEqual([]);
    expect(started).toHaveLength(trials.reduce((sum, { starts, reused }) => sum + starts - Number(reused), 0));
    expect([alive(started.map(({ pid }) => pid)), project.leftovers()]).toEqual([[], []]);
  });

  test.for([
    "what it loaded",
    "what it wrote",
    "a count that it tells",
    "a count that it does not show",
    "a file of its start",
  ])("is not reused if it keeps %s", async (KEEPS, { project, expect }) => {
    const { result, trials, started } = await run(project, { KEEPS }, FAULTS.slice(1));
    expect([result.verdict, found(result), result.notTested.length]).toEqual(["pass", [], 1]);
    expect(trials.some(({ control }) => control === "reused")).toBe(true);
    expect(reusing(trials)).toEqual([]);
    expect(alive(started.map(({ pid }) => pid))).toEqual([]);
  });

  test("is not reused under one fault alone, as in a regression", async ({ project, expect }) => {
    const { trials } = await run(project, {}, ["stdin-close"]);
    expect(trials.filter(({ reused }) => reused)).toEqual([]);
  });
});

// The first of the faults takes the process that the control left.
describe.concurrent("what a reused process shows", () => {
  const rerun = (trials) => trials.filter(({ reason }) => reason?.endsWith("run again in a fresh process."));
  const ledBy = (first) => [first, "slow-reader", "bad-arguments"];

  test("is told from a fresh one that shows it too", async ({ project, expect }) => {
    const { result, trials } = await run(project, { BUG: "empties on a signal" }, ledBy("signal"));
    expect(found(result)).toEqual(["error lost-write signal"]);
    expect(rerun(trials)[0]).toMatchObject({ fault: "signal", verdict: "skipped", reused: true });
    expect(trials.filter(({ id, reused }) => reused && result.findings[0].trials.includes(id))).toEqual([]);
  });

  test("is no finding where a fresh one does not", async ({ project, expect }) => {
    const { result, trials } = await run(project, { BUG: "empties as it leaves once reused" }, ledBy("stdin-close"));
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
    expect(rerun(trials)[0]).toMatchObject({ fault: "stdin-close", reason: expect.stringContaining("lost-write") });
  });

  test("leaves no pass where that may be luck", async ({ project, expect }) => {
    const { result } = await run(project, { BUG: "empties on a signal once reused" }, ledBy("signal"));
    expect([result.verdict, found(result)]).toEqual(["inconclusive", []]);
    expect(result.reason).toMatch(
      /showed lost-write in a reused process, and not in fresh ones. Name this fault alone/,
    );
  });
});

test("the starts of a run share a compile cache, but for the one that tells how long a start takes", async ({
  project,
  expect,
}) => {
  const { started } = await run(project, {}, ["stdin-close"]);
  const [first, timed, ...later] = started.map(({ cache }) => cache);
  expect([first.startsWith(project.tmp), timed, new Set(later)]).toEqual([true, undefined, new Set([first])]);
});
