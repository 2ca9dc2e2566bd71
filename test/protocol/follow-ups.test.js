// Calls that take more than one request: tasks, and input.
import { describe } from "vitest";
import { entries, fixture, found, notes, planOf } from "../support/plans.js";
import { test } from "../support/project.js";
import { causes, MODERN, scripted, WORK } from "./support.js";

const demanding = (what, env) => ({ ...notes(env), args: [fixture("demanding.mjs"), what] });

describe.concurrent("a tool that requires a task, in 2025-11-25", () => {
  test("is judged by what the task did", async ({ project, expect }) => {
    const result = await project.run(planOf(demanding("tasks", { STORE: "duplicating" }), ["lost-reply"]));
    expect(found(result)).toEqual(["error duplicate-effect lost-reply"]);
  });

  test("has its outcome held against the outputSchema", async ({ project, expect }) => {
    expect(found(await project.run(planOf(demanding("tasks", { BUG: "bad-output" }), [])))).toEqual([
      "error output-mismatch",
    ]);
  });
});

describe.concurrent("a task of the modern extension", () => {
  const run = (project, script, scenario = WORK) =>
    project.run(planOf(scripted({ revision: MODERN, ...script }, { LOG: project.path("log") }), [], scenario));

  test("is given input and followed to its result", async ({ project, expect }) => {
    const result = await run(project, { task: "asks", http: true }, { ...WORK, expect: { replyContains: "Done." } });
    expect([result.verdict, causes(result)]).toEqual(["pass", []]);
    const updates = entries(project.read("log")).filter(({ method }) => method === "tasks/update");
    expect(updates.map(({ params }) => params.inputResponses)).toEqual([
      { where: { roots: [{ uri: expect.stringMatching(/^file:.*shakedown-/) }] } },
    ]);
  });

  test("that fails is a call that fails", async ({ project, expect }) => {
    expect(await run(project, { task: "failed" })).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining("It broke."),
    });
  });

  test("has its result held against the schema", async ({ project, expect }) => {
    expect(causes(await run(project, { task: "completed", results: { task: { isError: null } } }))).toEqual([
      "error bad-message tool-result",
    ]);
  });
});

test("a modern tool that needs roots works in the trial's folder", async ({ project, expect }) => {
  const result = await project.run(planOf(demanding("roots"), ["lost-reply"]));
  expect([result.protocol, found(result)]).toEqual([MODERN, ["error duplicate-effect lost-reply"]]);
});
