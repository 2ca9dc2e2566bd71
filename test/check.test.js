import { once } from "node:events";
import { createServer } from "node:net";
import { describe } from "vitest";
import { CONTAINMENTS, causesIn, check, environmentFor, filesIn, tracker } from "./support/check.js";
import { test } from "./support/project.js";

const RACE = ["--fault", "race"];
const NO_FAULT = ["--fault", "none"];
const confined = test.runIf(CONTAINMENTS.includes("namespace"));
const scenarioIn = ({ scenarios }, name) => scenarios.find((one) => one.name === name);

describe.concurrent("check", () => {
  test.for(CONTAINMENTS)(
    "finds one cause in two tools, and changes no real file: %s",
    async (how, { project, expect }) => {
      const words = tracker(project, { BUG: "race", KEEPS: "home" });
      const before = filesIn(project.root, project.home);
      const result = await check(project, [...RACE, ...words], how);
      expect(result).toMatchObject({ code: 1, target: "tracker", errors: 1, toolCount: { tested: 3, of: 4 } });
      expect(causesIn(result)).toEqual(["lost-write race"]);
      expect(result.findings[0]).toMatchObject({ scenario: "add_card", also: [{ scenario: "create_board" }] });
      expect(result.next).toContain(result.findings[0].id);
      expect(filesIn(project.root, project.home)).toEqual(before);
      expect(project.leftovers()).toEqual([]);
    },
  );

  test("passes a sound server, lists what it could not call, and writes a plan for CI", async ({ project, expect }) => {
    const words = [...RACE, ...tracker(project, { KEEPS: "variable" })];
    const result = await check(project, ["--out", "plan.json", ...words]);
    expect(result).toMatchObject({ code: 0, verdict: "pass", errors: 0 });
    expect(result.explored.filter(({ status }) => status !== "tested")).toMatchObject([
      { tool: "create_invoice", error: expect.stringContaining("not one of ours"), scenario: { call: {} } },
    ]);
    const plan = JSON.parse(project.read("plan.json"));
    expect(plan.target.env.TRACKER_FILE).toContain("{{dir}}");
    expect(scenarioIn(plan, "add_card")).toMatchObject({
      setup: [{ tool: "create_board", arguments: { team: "ops" } }],
      call: { arguments: { board_id: "{{setup.0.result.id}}" } },
      observe: { tool: "list_everything" },
      expect: { retrySafe: true },
    });
    const again = await check(project, ["--out", "again.json", ...words]);
    expect(project.read("again.json")).toBe(project.read("plan.json"));
    expect(again.planDigest).toBe(result.planDigest);

    const { code, json } = await project.cli("run", "plan.json", "--approve", result.planDigest, "--json");
    expect(code).toBe(0);
    expect((await project.items(json.run, "trials")).map(({ control }) => control)).not.toContain("explore");
  });

  confined("takes what is written beside the program for its state, and hides sockets", async ({ project, expect }) => {
    let connections = 0;
    const listener = createServer((socket) => socket.destroy(void connections++)).listen(project.path("s"));
    project.defer(() => listener.close());
    await once(listener, "listening");
    const words = tracker(project, { BUG: "race", KEEPS: "beside", TOUCHES: project.path("s") });
    project.write("bin/tracker.json", { boards: [{ id: "B-1", name: "real" }], cards: [] });
    const before = filesIn(project.root);
    const result = await check(project, [...RACE, ...words]);
    expect(causesIn(result)).toEqual(["lost-write race"]);
    expect(filesIn(project.root)).toEqual(before);
    expect(connections).toBe(0);
  });

  test("without confinement says so, refuses a write outside, and names its path", async ({ project, expect }) => {
    const words = tracker(project, { KEEPS: "beside" });
    const { code, stdout, stderr } = await project.start(["check", ...words], { env: environmentFor(project, "hooks") })
      .ended;
    expect([code, stdout + stderr]).toEqual([2, expect.stringContaining("NOT CONFINED")]);
    const result = await check(project, [...RACE, ...words], "hooks");
    expect(result).toMatchObject({ code: 3, verdict: "inconclusive" });
    expect(result.details.join()).toMatch(/kept from ".*bin\/tracker\.json.*--env/);
    expect(project.read("bin/tracker.json")).toBe("");
  });

  test("only surveys what nothing can hold, and drafts a plan", async ({ project, expect }) => {
    tracker(project);
    project.write("start", `cd "${project.root}" && exec "${process.execPath}" bin/tracker.mjs`);
    const result = await check(project, ["--out", "plan.json", "--", "sh", "./start"], "hooks");
    expect(result).toMatchObject({ code: 3, drafted: true, reason: expect.stringContaining("approval of its own") });
    expect(project.read("tracker.json")).toBe("");
    expect((await project.cli("plan", "plan.json")).code).toBe(0);
    expect((await project.cli("run", "plan.json")).code).toBe(2);
  });

  test("says what to try for a server with no tools, and a template then supplies them", async ({
    project,
    expect,
  }) => {
    const words = [...RACE, ...tracker(project, { NEEDS: "workspace-marker" })];
    expect(await check(project, words)).toMatchObject({
      code: 3,
      reason: expect.stringMatching(/no tools.*--template/),
    });
    project.write("seed/workspace-marker", "");
    expect(await check(project, ["--template", "seed", ...words])).toMatchObject({ code: 0, toolCount: { tested: 3 } });
  });

  test("says what to try for a server that does not start", async ({ project, expect }) => {
    project.write("broken.mjs", 'throw new Error("out of order")');
    const result = await check(project, [...NO_FAULT, "--", process.execPath, "broken.mjs"]);
    expect(result.code).not.toBe(0);
    expect(result.reason).toMatch(/out of order.*--env NAME=value/s);
  });

  test("refuses to write its plan over another file", async ({ project, expect }) => {
    project.write("notes.json", { mine: true });
    const { code, stderr } = await project.cli("check", "--yes", "--out", "notes.json", ...tracker(project));
    expect([code, stderr]).toEqual([2, expect.stringContaining("is no plan")]);
  });

  test("over MCP takes three calls, and its finding becomes a regression", async ({ project, expect }) => {
    tracker(project);
    const { run, call } = await project.connect();
    const target = { command: process.execPath, args: ["bin/tracker.mjs"], env: { BUG: "race" } };
    const { findings } = await run({ target, scenarios: "auto", faults: ["race"] });
    expect(findings[0]).toMatchObject({ level: "error", check: "lost-write" });
    const { file } = await call("regress", { finding: findings[0].id, waitMs: 160_000 });
    expect((await project.cli("verify", file, "--yes")).code).toBe(1);
    project.write("bin/tracker.mjs", project.read("bin/tracker.mjs").replace('BUG === "race"', "false"));
    expect((await project.cli("verify", file, "--yes")).code).toBe(0);
  });
});
