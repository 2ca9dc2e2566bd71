import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe } from "vitest";
import { startsOf } from "../../dist/src/engine/explore/starts.js";
import { CONTAINMENTS, causesIn, check, copyTracker, environmentFor, filesIn, tracker } from "../support/check.js";
import { test } from "../support/project.js";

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
    expect(result.next).toContain("says nothing of 1 tool that may write");
    const plan = JSON.parse(project.read("plan.json"));
    const { stdout } = await project.cli("inspect", result.run, "--view", "plan");
    expect(JSON.parse(stdout.split("\n\n")[0]).scenarios).toEqual(plan.scenarios);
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

  test("tries afresh a tool that fails for what the exploring left behind", async ({ project, expect }) => {
    const { explored } = await check(project, [...RACE, ...tracker(project, { FIRST: "1" })]);
    expect(explored.find(({ tool }) => tool === "update_board")).toMatchObject({ status: "tested", writes: true });
  });

  test("gives no pass where its budget cuts off a fault of data", async ({ project, expect }) => {
    const words = ["--budget", "12", "--timeout-ms", "600000", ...RACE, "--fault", "lost-reply"];
    const result = await check(project, [...words, ...tracker(project, { BUG: "stall" })]);
    expect(result).toMatchObject({ code: 3, verdict: "inconclusive", reason: expect.stringContaining("--budget") });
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
    const result = await check(project, [...NO_FAULT, "--out", "plan.json", "--", process.execPath, "broken.mjs"]);
    expect(project.read("plan.json")).toBe("");
    expect(result.code).not.toBe(0);
    expect(result.reason).toMatch(/out of order.*--env NAME=value/s);
  });

  test("refuses to write its plan over another file", async ({ project, expect }) => {
    project.write("notes.json", { mine: true });
    const { code, stderr } = await project.cli("check", "--yes", "--out", "notes.json", ...tracker(project));
    expect([code, stderr]).toEqual([2, expect.stringContaining("was left as it is")]);
  });

  test.for(CONTAINMENTS.flatMap((how) => [".npm/_npx/0", ".cache/uv/archive-v0/0"].map((cache) => [cache, how])))(
    "leaves the data of a server in %s as it was: %s",
    async ([cache, how], { project, expect }) => {
      const folder = join(project.home, cache, "tracker");
      copyTracker(folder);
      project.env.npm_config_cache = join(project.home, ".npm");
      const before = filesIn(project.home);
      const words = ["--env", "BUG=race", "--env", "KEEPS=beside", "--", process.execPath, join(folder, "tracker.mjs")];
      expect((await check(project, [...RACE, ...words], how)).verdict).toBe(how === "hooks" ? "inconclusive" : "fail");
      expect(filesIn(project.home)).toEqual(before);
    },
  );

  test("calls no tool that ends a process, and stores no credential of a .env file", async ({ project, expect }) => {
    const secret = "q7Lw2ZpXv9Rt4KmB8sYd";
    project.write(".env", `SERVICE_TOKEN=${secret}\n`);
    const result = await check(project, [...NO_FAULT, ...tracker(project, { TELLS: project.path(".env") })]);
    expect(result.explored.find(({ tool }) => tool === "end_worker").error).toContain("was not called");
    const [{ id }] = await project.items(result.run, "trials");
    const frames = JSON.stringify(await project.items(id, "frames"));
    expect(frames).toContain("[redacted:SERVICE_TOKEN]");
    expect([secret, "Ended a worker"].filter((text) => frames.includes(text))).toEqual([]);
  });

  test("is refused beside a database of the trial's own", async ({ project, expect }) => {
    const { code, stderr } = await project.cli("check", "--yes", ...tracker(project, { PREFIX: "t_{{trial}}" }));
    expect([code, stderr]).toEqual([2, expect.stringContaining("the rest of that database")]);
  });

  test.for([
    [["env", "A=1", "node", "s.js"], false],
    [["sh", "-c", "cd bin && node s.js 2>/dev/null"], false],
    [["env", "NODE_OPTIONS=--no-warnings", "node", "s.js"], true],
    [["env", "-i", "node", "s.js"], true],
    [["sh", "-c", "PYTHONPATH=src python3 s.py"], true],
    [["sh", "-c", "rm -f old.json; node s.js"], true],
    [["sh", "-c", "node s.js 2>log"], true],
  ])("without confinement, whether %j is only surveyed is %s", async ([words, isSurvey], { project, expect }) => {
    const { stderr } = await project.start(["check", "--", ...words], { env: environmentFor(project, "hooks") }).ended;
    expect(stderr).toContain("NOT CONFINED");
    expect(stderr.includes("covers only that survey")).toBe(isSurvey);
  });

  test("without confinement, never starts a server on its real path", ({ project, expect }) => {
    project.write("data/notes.json", "[]");
    const target = {
      command: "node",
      args: ["s.js", "./data"],
      env: { DB: "file:a.db?authToken=x" },
      fileEnv: {},
      cwd: ".",
    };
    const place = { root: project.root, variables: { home: project.home } };
    expect(startsOf({ target, containment: "hooks" }, place)).toEqual([
      { args: ["s.js", "{{dir}}"], env: { DB: "file:{{dir}}/a.db" }, folders: [] },
    ]);
  });

  test("over MCP, a budget alone stands for auto", async ({ project, expect }) => {
    const { call } = await project.connect();
    const target = { command: process.execPath, args: ["s.js"] };
    const { digest } = await call("plan", { target, scenarios: "auto" });
    expect(await call("plan", { target, limits: { budgetMs: 120_000 } })).toMatchObject({ digest });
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
