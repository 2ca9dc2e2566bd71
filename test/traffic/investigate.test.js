import { describe, expect } from "vitest";
import { test } from "../support/project.js";
import { cassette, NOTES, record } from "./support.js";

describe.concurrent("from a recording", () => {
  test("a failing call becomes a regression that reproduces, through the MCP tools", async ({ project }) => {
    await record(project, "notes", async ({ call }) => {
      const { id } = JSON.parse(await call("add", { title: "" }));
      await call("echo", { text: "{{literal}} ${TOO}" });
      await call("shout", { id });
    });
    const { call, run, tools } = await project.connect();
    expect(JSON.stringify(tools).length).toBeLessThan(20_000);
    const [recording] = (await call("inspect", { view: "recordings" })).items;
    expect(recording).toMatchObject({ name: "notes", calls: 3, failed: 1 });
    const [failed] = (await call("inspect", { id: recording.id, view: "failed" })).items;
    expect(failed).toMatchObject({ tool: "shout", outcome: "tool-error", n: 3 });
    expect(JSON.stringify(await call("inspect", { id: failed.id }))).toContain("Cannot read the first letter");

    const result = await run({
      from: failed.id,
      target: { env: { NOTES: "{{dir}}/notes.jsonl", FIXED: "${FIXED:-}" } },
    });
    expect(result).toMatchObject({ verdict: "fail", findings: [{ check: "expectation" }] });
    const regression = await call("regress", { finding: result.findings[0].id });
    expect(regression.verdict).toBe("reproduced");
    expect(project.read(regression.file)).toContain("{{setup.0.result.id}}");
    expect(project.read("notes.jsonl").trim().split("\n")).toHaveLength(1);

    expect((await project.cli("forget", "--older-than", "0s", "--json")).json.removed).toHaveLength(3);
    project.env.FIXED = "1";
    const fixed = await project.cli("verify", regression.file, "--yes", "--json");
    expect(fixed.code).toBe(0);
  });

  test("slow and unanswered calls are listed, and a plan names what was redacted", async ({ project }) => {
    const session = async ({ call }) => {
      await Promise.all([call("wait", { ms: 1050 }), call("wait", {}, { timeout: 20 }).catch(() => {})]);
      await call("echo", { auth: "s3cr3t-value-1" });
    };
    await record(project, "notes", session, { SERVICE_TOKEN: "s3cr3t-value-1" });
    expect(await project.items("notes", "slow")).toContainEqual(expect.objectContaining({ arguments: { ms: 1050 } }));
    expect(await project.items("notes", "unanswered")).toMatchObject([{ n: 2, outcome: "cancelled" }]);
    const plan = (from) => project.cli("plan", project.write("plan.json", { from }));
    const { stdout } = await plan("notes#3");
    expect(stdout).toContain("Set SERVICE_TOKEN");
    expect(stdout).not.toContain("s3cr3t");
    expect(await plan("notes#9")).toMatchObject({ code: 2, stderr: expect.stringContaining("is not a tool call") });
  });

  test("compare finds errors, lost fields, changed types and slower calls, and masks times", async ({ project }) => {
    const calls = (pay, stock, ms, time) => [
      ["pay", {}, pay],
      ["stock", {}, JSON.stringify(stock)],
      ["find", {}, "x", ms],
      ["clock", {}, time],
    ];
    project.write("a.vcr", cassette(calls("ok", { count: 1, shelf: "A" }, 10, "2026-03-01T09:00:00Z")));
    project.write(
      "b.vcr",
      cassette([
        ...calls({ error: { code: 1, message: "no" } }, { count: "1" }, 900, "2026-03-02T10:00:00Z"),
        ["new", {}, "x"],
      ]),
    );
    const { items } = (await project.cli("compare", "a.vcr", "b.vcr", "--json")).json;
    expect(items.slice(1).map(({ tool, differences }) => [tool, ...differences.map(({ kind }) => kind)])).toEqual([
      ["pay", "now-error"],
      ["stock", "field-removed", "type-changed"],
      ["find", "slower"],
      ["clock"],
      ["new", "only-in-b"],
    ]);
  });

  test("two runs, or a run and a lock file, compare by their contracts", async ({ project }) => {
    const [command, ...args] = NOTES;
    const survey = async (env) => (await project.run({ target: { command, args, env }, faults: [] })).run;
    const [before, after] = [
      await survey({}),
      await survey({ CONTRACT: project.write("contract.json", { instructions: "Be brief." }) }),
    ];
    await project.cli("lock", "notes.lock", "--", ...NOTES);
    const drift = async (a, b) => (await project.cli("compare", a, b, "--view", "contract", "--json")).json.items;
    expect(await drift(before, after)).toMatchObject([{ kind: "instructions-changed" }]);
    expect(await drift("notes.lock", before)).toEqual([]);
  });
});
