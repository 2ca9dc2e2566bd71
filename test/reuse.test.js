import { describe } from "vitest";
import { entries, fixture, found, notes, planOf } from "./support/plans.js";
import { alive, NO_LATE_WRITES, test } from "./support/project.js";
import { storedTrials } from "./support/stored-histories.js";

const ADD = { name: "add", call: { tool: "add", arguments: { text: "{{token}}" } }, observe: { tool: "list" } };
const FAULTS = ["lost-reply", "stdin-close", "bad-arguments", "awkward-text"];

const diary = (project, env) => ({
  ...notes({ ...env, STARTS: project.path("starts") }),
  args: [fixture("diary.mjs")],
});

async function run(project, env, faults = FAULTS) {
  project.waits = NO_LATE_WRITES;
  const result = await project.run(planOf(diary(project, env), faults, ADD));
  const trials = [];
  for (const trial of await project.items(result.run, "trials")) {
    const events = await project.items(trial.id, "events");
    const starts = events.filter(({ kind }) => kind === "start");
    trials.push({ ...trial, events, starts: starts.length, reused: starts[0]?.reused === true });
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
    expect(entries(project.read("starts.left"))).toHaveLength(started.length);
    // It would not meet what a process sets up in its first call.
    expect(trials.find(({ variant }) => variant === "in-flight").reused).toBe(false);
    const [{ id, events }] = reusing(trials);
    const stored = storedTrials(project.root, result.run).find((one) => one.id === id).history.events;
    expect(events.slice(0, 2).map(({ at }) => at)).toEqual(stored.slice(0, 2).map(({ at }) => at));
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

  test("is ended with a run that is stopped while it waits for a trial", async ({ project, expect }) => {
    const target = diary(project, { BUG: "never saves a price" });
    const others = ["lost-reply", "slow-reader", "bad-arguments"];
    const plan = planOf(target, ["awkward-text", ...others], ADD, { limits: { timeoutMs: 170_000 } });
    const { run: id } = await (await project.connect({ spawned: true })).run(plan, 0);
    const running = () => alive(entries(project.read("starts")).map(({ pid }) => pid));
    const standing = async () => (await project.items(id, "trials")).map(({ fault, verdict }) => `${fault} ${verdict}`);
    const awaited = expect.arrayContaining(["awkward-text running", ...others.map((fault) => `${fault} pass`)]);
    await expect.poll(standing, { timeout: 120_000 }).toEqual(awaited);
    expect(running().length).toBeGreaterThan(1);
    expect((await project.cli("stop", id, "--json")).json.status).toBe("stopped");
    expect([running(), project.leftovers()]).toEqual([[], []]);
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

  test.for([
    ["signal", "empties on a signal once reused"],
    ["stdin-close", "empties as it leaves once reused"],
  ])(
    "under %s is no finding, and no pass, where three fresh ones do not",
    async ([fault, BUG], { project, expect }) => {
      // Its noise is an error of every trial, which must not pass for the one in doubt.
      const noisy = await run(project, { BUG }, []);
      await project.cli("accept", noisy.result.findings[0].id, "--reason", "It is known.");
      const { result, trials } = await run(project, { BUG }, ledBy(fault));
      expect([result.verdict, result.findings.map(({ check }) => check)]).toEqual(["inconclusive", ["stdout-noise"]]);
      expect(result.reason).toMatch(
        /showed lost-write in a reused process, and not in fresh ones. Name this fault alone/,
      );
      expect(trials.filter(({ reason }) => reason?.startsWith("It did not show lost-write"))).toHaveLength(2);
    },
  );
});

test("the starts of a run share a compile cache, but for the one that tells how long a start takes", async ({
  project,
  expect,
}) => {
  const { started } = await run(project, {}, ["stdin-close"]);
  const [first, timed, ...later] = started.map(({ cache }) => cache);
  expect([first.startsWith(project.tmp), timed, new Set(later)]).toEqual([true, undefined, new Set([first])]);
});
