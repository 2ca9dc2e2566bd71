// Calls that outlast the limit for an answer, or their cancel.
import { describe } from "vitest";
import { causes, MODERN, scripted, WORK } from "../protocol/support.js";
import { entries, fixture, found, notes, planOf } from "../support/plans.js";
import { test } from "../support/project.js";

const limits = { timeoutMs: 800 };

describe.concurrent("a call that outlasts the limit", () => {
  test.for([
    { steps: 20, stepMs: 100 },
    { http: true, stream: "end", retryMs: 2000 },
  ])("is no hang: %j", async (script, { project, expect }) => {
    const result = await project.run(planOf(scripted(script), [], WORK, { limits }));
    expect([result.verdict, causes(result)]).toEqual(["pass", []]);
  });

  test("is a hang once its progress stops", async ({ project, expect }) => {
    const result = await project.run(planOf(scripted({ steps: 3, callMs: 60_000 }), [], WORK, { limits }));
    expect(causes(result)).toContain("error hang plain");
  });

  test.for([
    { endlessFrom: 1, stepMs: 100 },
    { revision: MODERN, task: "never" },
  ])("is given up at the total limit: %j", async (script, { project, expect }) => {
    const result = await project.run(planOf(scripted(script), [], WORK, { limits }));
    expect(causes(result)).toEqual([]);
    expect(result).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringMatching(/work was still at work after 8 s.*limits\.timeoutMs/),
    });
  });

  test("is a hang at that limit where the controls' calls were quick", async ({ project, expect }) => {
    const plan = planOf(scripted({ endlessFrom: 3, stepMs: 100 }), ["lost-reply"], WORK, {
      limits: { ...limits, retries: 2 },
    });
    expect(causes(await project.run(plan))).toEqual(["error hang lost-reply"]);
  });
});

describe.concurrent("a cancel", () => {
  test.for([
    [{ revision: MODERN }, ["error bad-message after-cancel"]],
    [{ revision: MODERN, heedsCancel: true }, []],
    [{}, []],
  ])("and the reply that comes after it: %j", async ([script, findings], { project, expect }) => {
    const result = await project.run(planOf(scripted({ ...script, callMs: 1500 }), ["cancel"], WORK));
    expect(causes(result).filter((cause) => !cause.includes("ignores-cancel"))).toEqual(findings);
  });

  test("reaches a task, and a sound server with tasks passes the other faults too", async ({ project, expect }) => {
    const target = {
      ...notes({ WORK_MS: "150", LOG: project.path("log") }),
      args: [fixture("demanding.mjs"), "tasks"],
    };
    const result = await project.run(planOf(target, ["cancel", "stall", "race", "lost-reply", "bad-arguments"]));
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
    expect(entries(project.read("log"))).toContainEqual(expect.objectContaining({ cancelled: true }));
  });
});
