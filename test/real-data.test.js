// How often a tool is called where its data is, or may be, the user's own.
import { describe } from "vitest";
import { entries, found, ledger, POST, POST_BY_FILES, planOf } from "./support/plans.js";
import { NO_LATE_WRITES, test } from "./support/project.js";

const MINE = { text: "mine", amount: 1 };
const posts = (project) => entries(project.read("log")).filter(({ line }) => line.includes('"name":"post"'));

function onRealData(project, env) {
  project.write("real/book.json", { entries: [MINE] });
  return ledger("plain", { DATA: project.path("real"), LOG: project.path("log"), ...env });
}

describe.concurrent("isolation", () => {
  test("where the target does not read the variable with {{dir}}, one call is made", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const result = await project.run(planOf(onRealData(project, { DATA_DIR: "{{dir}}" }), undefined, POST_BY_FILES));
    expect(result).toMatchObject({ code: 3, reason: expect.stringContaining("may not be isolated") });
    expect(posts(project)).toHaveLength(1);
    expect(JSON.parse(project.read("real/book.json")).entries).toEqual([MINE, expect.anything()]);
  });

  test("where it does, the faults run and the real file is left alone", async ({ project, expect }) => {
    const result = await project.run(planOf(onRealData(project, { DATA: "{{dir}}" }), ["race"], POST_BY_FILES));
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
    expect(posts(project).length).toBeGreaterThan(8);
    expect(JSON.parse(project.read("real/book.json")).entries).toEqual([MINE]);
  });
});

describe.concurrent("on real data", () => {
  const NAMED = ["lost-reply", "stall", "cancel", "race", "two-processes", "kill", "disk-full", "signal"];

  async function counts(project, plan) {
    const { review } = (await project.cli("plan", project.write("plan.json", plan), "--json")).json;
    const [trials, calls, inControls, underFaults, readings] =
      /at most (\d+) trials.*at most (\d+) times: (\d+) in controls and (\d+) under faults.*at most (\d+) times/s
        .exec(review)
        .slice(1)
        .map(Number);
    return { trials, calls, inControls, underFaults, readings };
  }

  // People have approved these digests for these numbers, so none may ever grow.
  test.for([
    ["the default faults", undefined, {}, { trials: 15, calls: 52, inControls: 19, underFaults: 33, readings: 450 }],
    ["named faults", NAMED, {}, { trials: 15, calls: 78, inControls: 19, underFaults: 59, readings: 450 }],
    [
      "more rounds and retries",
      NAMED,
      { repeat: 2, retries: 3 },
      { trials: 27, calls: 146, inControls: 20, underFaults: 126, readings: 810 },
    ],
  ])("the review's counts are fixed: %s", async ([, faults, limits, pinned], { project, expect }) => {
    expect(await counts(project, planOf(onRealData(project), faults, POST, { limits }))).toEqual(pinned);
  });

  test("a run stays within them, and varies no argument", async ({ project, expect }) => {
    const plan = planOf(onRealData(project), ["race", "kill"], POST);
    const { calls, trials } = await counts(project, plan);
    const result = await project.run(plan);
    expect(found(result)).toEqual([]);
    expect((await project.items(result.run, "trials")).length).toBeLessThanOrEqual(trials);
    expect(posts(project).length).toBeGreaterThan(16);
    expect(posts(project).length).toBeLessThanOrEqual(calls);
    expect(posts(project).filter(({ line }) => !line.includes('"amount":7'))).toEqual([]);
  });
});
