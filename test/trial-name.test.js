// {{trial}}, target.prepare and target.cleanup. test/slow/trial-name.test.js has the longer cases.
import { describe, vi } from "vitest";
import { commandsRun, databaseFor, noting, SCENARIOS } from "./support/databases.js";
import { ADD, found, notes, planOf } from "./support/plans.js";
import { NO_LATE_WRITES, test } from "./support/project.js";

const TRANSFER = SCENARIOS["a transfer after a setup that resets"];
const review = (project, plan) => project.cli("plan", project.write("plan.json", plan), "--json");

describe.concurrent("a plan with {{trial}}", () => {
  const target = { command: "node", args: ["server.js", "{{trial}}"] };

  test("is isolated, and its review and its digest have both commands whole", async ({ project, expect }) => {
    const long = "x".repeat(3000);
    const commands = { prepare: ["sh", "{{dir}}/make.txt", long], cleanup: ["dropdb", "t_{{trial}}"] };
    const scenario = { ...ADD, files: { "make.txt": `${long}\ncreatedb t_{{trial}}` } };
    const plan = async (changes) =>
      (await review(project, planOf({ ...target, ...commands, ...changes }, undefined, scenario))).json;
    const whole = await plan({});
    expect(whole.isolated).toBe(true);
    for (const text of [`make.txt ${long}\n`, "runs: dropdb t_{{trial}}\n", "| createdb t_{{trial}}"])
      expect(whole.review).toContain(text);
    const [other, bare] = [await plan({ prepare: ["createdb", "{{trial}}"] }), await plan({ cleanup: undefined })];
    expect(new Set([whole, other, bare].map(({ digest }) => digest)).size).toBe(3);
    expect(bare.review).toContain("left behind");
  });

  test("acts on real data where only the commands are told the name", async ({ project, expect }) => {
    const { json } = await review(project, planOf({ command: "node", prepare: ["mkdir", "{{dir}}/x"] }, ["kill"]));
    expect(json).toMatchObject({ isolated: false, review: expect.stringContaining("can destroy its real data") });
  });

  test.for([
    [{ prepare: ["createdb", "shop"] }, "target.prepare must name {{trial}} or {{dir}}"],
    [{ cleanup: ["redis-cli", "flushall", "\\{{trial}}"] }, "target.cleanup must name {{trial}} or {{dir}}"],
    [{ prepare: ["createdb", "{{trial}}{{token}}"] }, "{{token}} has no value here"],
    [{ prepare: ["", "{{trial}}"] }, "names no program"],
    [{ prepare: [] }, "prepare"],
    [{ cleanup: ["psql", "postgres://me:hunter2x9@localhost/{{trial}}"] }, "literal credential"],
  ])("is refused with %j", async ([commands, message], { project, expect }) => {
    const { code, json } = await review(project, { target: { ...target, ...commands } });
    expect({ code, ...json }).toEqual({ code: 2, error: expect.stringContaining(message) });
  });

  test("finds a race in a database, with advice for one, and leaves nothing", async ({ project, expect }) => {
    const { accounts, remove, values } = await databaseFor(project);
    const plan = planOf({ ...accounts("racy"), cleanup: remove("{{trial}}") }, ["race"], SCENARIOS["a token"]);
    const result = await project.run(plan);
    expect(found(result)).toEqual(["error lost-write race"]);
    expect(result).toMatchObject({ states: [{ durable: true }], trials: { inconclusive: 0 } });
    expect(result.findings[0].fix).toMatch(/in Redis/);
    expect([...values.keys()]).toEqual([]);
  });

  test("does not take balances that are lines to themselves for cleared fields", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const { accounts } = await databaseFor(project);
    const result = await project.run(planOf(accounts("lines"), [], { ...TRANSFER, expect: undefined }));
    expect(found(result)).toEqual([]);
  });

  test("stops before any fault where the target ignores the name", async ({ project, expect }) => {
    const { accounts } = await databaseFor(project);
    const result = await project.run(planOf(accounts("ignores-name"), undefined, TRANSFER));
    expect(result).toMatchObject({ code: 3, reason: expect.stringMatching(/is not isolated.*\{\{trial\}\}/) });
    const ran = (await project.items(result.run, "trials")).filter(({ verdict }) => verdict !== "inconclusive");
    expect(ran.filter(({ fault }) => fault)).toEqual([]);
    expect(found(result)).toEqual([]);
  });
});

describe.concurrent("prepare and cleanup", () => {
  const inMemory = (commands, env) => ({
    ...notes(),
    env: { STORE: "memory", NAME: "{{trial}}", ...env },
    ...commands,
  });

  test("run around each trial, under a name of its own and with the target's environment", async ({
    project,
    expect,
  }) => {
    const result = await project.run({ target: inMemory(noting()), faults: [], limits: { repeat: 3 } });
    expect(result).toMatchObject({ verdict: "pass", trials: { pass: 3 } });
    const names = [...new Set(commandsRun(project).map(([, name]) => name))];
    expect(names).toEqual(Array(3).fill(expect.stringMatching(/^zq0[a-z0-9]{9}$/)));
    for (const name of names) {
      expect(commandsRun(project).filter((words) => words[1] === name)).toEqual([
        ["prepare", name, name],
        ["cleanup", name, name],
      ]);
    }
  });

  test("a failed prepare is inconclusive with its output, and nothing follows it", async ({ project, expect }) => {
    project.env.DB_PASSWORD = "correct-horse-9";
    const commands = noting('echo "no role for $DB_PASSWORD" >&2; exit 4');
    const env = { LOG: project.path("log"), DB_PASSWORD: "${DB_PASSWORD}" };
    const result = await project.run(planOf(inMemory(commands, env)));
    expect(result).toMatchObject({ code: 3, trials: { pass: 0, fail: 0 } });
    expect(result.reason).toMatch(/target\.prepare.*code 4.*no role for \[redacted/);
    expect(commandsRun(project).map(([field]) => field)).toEqual(["prepare"]);
    expect(project.read("log")).toBe("");
  });

  test.for([
    ["a prepare that was cut short", noting("sleep 600"), {}, /did not end within limits\.startMs/],
    ["a target that does not start", noting(), { args: ["absent.mjs"] }, /did not start/],
  ])("cleanup follows %s", async ([, commands, changes, reason], { project, expect }) => {
    const limits = changes.args ? {} : { startMs: 3000 };
    const result = await project.run({ target: { ...inMemory(commands), ...changes }, limits });
    expect(result).toMatchObject({ code: 3, reason: expect.stringMatching(reason) });
    expect(commandsRun(project).map(([field]) => field)).toEqual(["prepare", "cleanup"]);
  });

  test("a failed cleanup is told, and changes no verdict", async ({ project, expect }) => {
    const result = await project.run({ target: inMemory(noting("true", "echo in use; exit 1")), faults: [] });
    expect(result).toMatchObject({ verdict: "pass", details: [expect.stringMatching(/left behind.*zq0.*in use/)] });
  });

  test("a signal during prepare lets it end, and cleanup follows", async ({ project, expect }) => {
    const commands = noting("until [ -e go ]; do sleep 0.05; done; echo made >> commands");
    const plan = project.write("plan.json", { target: inMemory(commands), limits: { startMs: 120_000 } });
    const { child, ended } = project.start(["run", plan, "--yes"]);
    await vi.waitUntil(() => commandsRun(project).length > 0, { timeout: 120_000 });
    child.kill("SIGTERM");
    project.write("go", "");
    expect((await ended).code).toBe(143);
    expect(commandsRun(project).map(([field]) => field)).toEqual(["prepare", "made", "cleanup"]);
  });

  test("with no observer, the call is made once and the run says what to add", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const { accounts, values } = await databaseFor(project);
    const result = await project.run(planOf(accounts(), ["race", "kill"], { call: SCENARIOS["a token"].call }));
    expect(result).toMatchObject({ code: 3, reason: expect.stringMatching(/Add an "observe".*\{\{trial\}\}/) });
    expect(found(result)).toEqual([]);
    expect(values.size).toBe(1);
  });
});
