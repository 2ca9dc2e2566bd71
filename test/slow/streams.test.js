import { describe, vi } from "vitest";
import { causes, MODERN, scripted, WORK } from "../protocol/support.js";
import { entries, planOf } from "../support/plans.js";
import { launch, test } from "../support/project.js";

describe.concurrent("a reply's stream that ends early", () => {
  test.for([{ stream: "end", retryMs: 300 }, { stream: "reset" }, { stream: "reset", retryMs: 20, busy: 1 }])(
    "is resumed: %j",
    async (script, { project, expect }) => {
      const result = await project.run(
        planOf(scripted({ ...script, http: true }, { LOG: project.path("log") }), [], WORK),
      );
      expect([result.verdict, causes(result)]).toEqual(["pass", []]);
      // A lower bound holds on any machine. A timer may fire a little early by another process's clock.
      const waits = entries(project.read("log")).flatMap(({ resumedAfterMs }) => resumedAfterMs ?? []);
      expect(waits[0]).toBeGreaterThan(0.9 * (script.retryMs ?? 0));
    },
  );

  test.for([
    [["warning http-rule resume-id"], { polls: [": not yet\n\n"] }],
    [[], { polls: ["id: event-0\ndata: \n\n"] }],
    [["warning http-rule resume-refused"], { busy: 2 }],
  ])("is a warning where the official clients give up: %j %j", async ([findings, script], { project, expect }) => {
    const result = await project.run(planOf(scripted({ ...script, http: true, stream: "end", retryMs: 20 }), [], WORK));
    expect([result.verdict, causes(result)]).toEqual(["pass", findings]);
  });

  test.for([
    { stream: "drop" },
    { stream: "freeze" },
    { stream: "end", retryMs: 20, busy: 100 },
    { stream: "end", revision: MODERN },
  ])("is a hang where it cannot be resumed: %j", async (script, { project, expect }) => {
    expect(causes(await project.run(planOf(scripted({ ...script, http: true }), [], WORK)))).toEqual([
      "error hang plain",
    ]);
  });
});

test("the GET stream is opened again when it ends, from its last event", async ({ project, expect }) => {
  const result = await project.run(planOf(scripted({ http: true, endsListening: true }), [], WORK));
  expect([result.verdict, causes(result)]).toEqual(["pass", []]);
});

describe.concurrent("an HTTP server that dies in a call has crashed", () => {
  const dying = scripted({ http: true, stream: "die" });
  const observedOf = async (project, target) =>
    (await project.run(planOf(target, [], WORK))).findings
      .filter(({ level }) => level === "error")
      .map(({ check, observed }) => `${check}: ${observed.split(".")[0]}`);

  test("where we started it", async ({ project, expect }) => {
    expect(await observedOf(project, dying)).toEqual(["crash: It exited with code 7"]);
  });

  test("where its launcher lives on", async ({ project, expect }) => {
    const args = ["-c", '"$@"; sleep 600', "sh", dying.command, ...dying.args];
    expect(await observedOf(project, { ...dying, command: "sh", args })).toEqual([
      "crash: It stopped taking connections",
    ]);
  });

  test("where it was running already", async ({ project, expect }) => {
    const { child, output, ended } = launch(dying.command, [dying.args[0], "0"], { env: dying.env });
    project.defer(() => child.kill() && ended);
    const url = `http://127.0.0.1:${await vi.waitUntil(() => output.stdout.trim(), { timeout: 120_000 })}/mcp`;
    expect(await observedOf(project, { url })).toEqual(["crash: It stopped taking connections"]);
  });
});
