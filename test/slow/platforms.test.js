// Real runs on Linux with abilities taken away, as macOS and Windows lack them.
import { readFileSync } from "node:fs";
import { describe, vi } from "vitest";
import { platform } from "../../dist/src/engine/process/platform.js";
import { ADD, found, notes, planOf } from "../support/plans.js";
import { environmentAs, macosTools, runAs, unruly, windowsTools } from "../support/platforms.js";
import { alive, test } from "../support/project.js";

const SYSTEMS = {
  Linux: (project) => project.env,
  "Linux without prlimit": (project) => environmentAs(project, "linux"),
  macOS: (project) => environmentAs(project, "darwin", macosTools()),
  Windows: (project) => environmentAs(project, "win32", windowsTools(project.path("children"))),
  "Windows without PowerShell": (project) => environmentAs(project, "win32"),
};
const runOn = (system, project, plan) => runAs(project, SYSTEMS[system](project), plan);
const survey = (target) => ({ target, faults: [] });
const eventually = (holds) => vi.waitUntil(holds, { timeout: 120_000, interval: 50 });
const hasAll = process.platform === "linux" && ["prlimit", "ps", "lsof"].every((tool) => platform.tool(tool));

describe.runIf(hasAll).concurrent("outlives-client", () => {
  test.for(["macOS", "Windows"])(
    "on %s, a detached child is reported and ended",
    async (system, { project, expect }) => {
      const { target, children } = unruly(project, "child");
      expect(found(await runOn(system, project, survey(target)))).toEqual(["error outlives-client"]);
      expect([children().length > 0, alive(children())]).toEqual([true, []]);
    },
  );

  test("on macOS, a daemon that cannot be traced is left, and is no pass", async ({ project, expect, skip }) => {
    const { target, children } = unruly(project, "daemon");
    const result = await runOn("macOS", project, survey(target));
    expect(alive(children())).toEqual(children());
    const [daemon] = children();
    skip(!/^PPid:\s1$/m.test(readFileSync(`/proc/${daemon}/status`, "utf8")), "Orphans do not go to process 1 here.");
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining(`sleep (pid ${daemon})`) });
  });

  test("with no list of processes, a server that stays fails, and one that exits does not pass", async ({
    project,
    expect,
  }) => {
    const run = (env) => runOn("Windows without PowerShell", project, survey(notes(env)));
    expect(found(await run({ BUG: "stays" }))).toEqual(["error outlives-client"]);
    expect(await run()).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("PowerShell") });
  });

  test.for([
    ["Linux", "daemon"],
    ["macOS", "child"],
  ])("on %s, the guard ends a %s once Shakedown is killed", async ([system, habit], { project, expect }) => {
    const { target, children } = unruly(project, habit, { BUG: "slow-call", LOG: project.path("log") });
    const plan = project.write("plan.json", planOf(target, [], ADD, { limits: { timeoutMs: 120_000 } }));
    const { child } = project.start(["run", plan, "--yes"], { env: SYSTEMS[system](project) });
    await eventually(() => project.read("log").includes("add_note"));
    expect(alive(children())).toHaveLength(1);
    child.kill("SIGKILL");
    await eventually(() => alive(children()).length === 0 && project.leftovers().length === 0);
  });
});

describe.runIf(hasAll).concurrent("disk-full without prlimit", () => {
  const diskFull = (project, STORE, habit, scenario) =>
    runOn("Linux without prlimit", project, planOf(unruly(project, habit, { STORE }).target, ["disk-full"], scenario));

  test.for([
    ["swallowing", "none", ["error lost-write disk-full"]],
    ["swallowing", "pid-file", ["error lost-write disk-full"]],
    ["in-place", "pid-file", ["error damaged-state disk-full"]],
    ["atomic", "pid-file", []],
    ["sqlite", "pid-file", []],
  ])("%s, with %s at its start", async ([store, habit, findings], { project, expect }) => {
    const result = await diskFull(project, store, habit);
    expect([result.verdict, found(result)]).toEqual([findings.length > 0 ? "fail" : "pass", findings]);
  });

  const TICK = { ...ADD, call: { tool: "add_note", arguments: { text: "tick" } } };

  test.for([
    ["sqlite-counter", "pass", []],
    ["swallowing-sqlite-counter", "fail", ["error lost-write disk-full"]],
  ])("%s needs no room for its log's index, and so no token", async ([store, ...right], { project, expect }) => {
    const result = await diskFull(project, store, "none", TICK);
    expect([result.verdict, found(result)]).toEqual(right);
  });

  test("a write that fits the room that the start needs is no pass", async ({ project, expect }) => {
    const result = await diskFull(project, "counter", "pid-file", TICK);
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("needs room to start") });
  });
});

describe.runIf(hasAll).concurrent("faults", () => {
  test("on macOS, a sound server passes those that act on processes", async ({ project, expect }) => {
    const result = await runOn("macOS", project, planOf(notes(), ["stall", "stdin-close"]));
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
  });

  test("on Windows, a server behind a launcher is killed at its steps, and passes no other kill", async ({
    project,
    expect,
  }) => {
    const target = notes();
    const launched = { ...target, command: "sh", args: ["-c", '"$@"; exit', "sh", target.command, ...target.args] };
    // This system gives an orphan another parent, so the server is known only by having been seen with its own.
    const result = await runOn("Windows", project, planOf(launched, ["kill"]));
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("came late") });
    const kills = (await project.items(result.run, "trials")).filter(({ fault }) => fault === "kill");
    expect(kills.filter(({ verdict }) => verdict === "pass").map(({ variant }) => variant)).toContain("first-change");
  });

  test("on Windows, a named fault that needs signals keeps the run from passing", async ({ project, expect }) => {
    const result = await runOn("Windows", project, planOf(notes(), ["garbage", "signal"]));
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("POSIX signals") });
  });
});
