// {{trial}} on a stand-in for a database server. databases.test.js has the real ones.
import { describe, vi } from "vitest";
import { withAlteredNode } from "../support/altered-node.js";
import { commandsRun, databaseFor, noting, SCENARIOS } from "../support/databases.js";
import { ADD, found, notes, planOf } from "../support/plans.js";
import { test } from "../support/project.js";

const TOKEN = SCENARIOS["a token"];
const TRANSFER = SCENARIOS["a transfer after a setup that resets"];
const DELETE = SCENARIOS["a delete"];
const afterLogin = { ...TRANSFER, setup: [{ tool: "login" }, ...TRANSFER.setup] };
const CASES = [...Object.entries(SCENARIOS), ["an observer that needs a login", afterLogin, "login"]];
/** One Ctrl-C under npm: the terminal sends it, and npm passes its own on. */
const TWICE_AT_A_TERMINAL = `process.stdin.isTTY = true;
  process.once("SIGINT", () => process.nextTick(() => process.emit("SIGINT", "SIGINT")))`;

describe.concurrent("the controls test {{trial}}", () => {
  test.for(CASES)("with %s", async ([, scenario, mode], { project, expect }) => {
    const { accounts } = await databaseFor(project);
    const ignoring = await project.run(planOf(accounts(`${mode},ignores-name`), ["race"], scenario));
    expect(ignoring).toMatchObject({ code: 3, reason: expect.stringMatching(/not (be )?isolated/), findings: [] });
    const sound = await project.run(planOf(accounts(mode), [], scenario));
    expect(sound).toMatchObject({ verdict: "pass", states: [{ durable: true }] });
    expect(found(sound)).toEqual([]);
  });

  test.for([
    ["cleanup", TOKEN],
    ["prepare", SCENARIOS["a counter"]],
    ["cleanup", DELETE],
  ])("a %s that empties the whole database stops the run", async ([field, scenario], { project, expect }) => {
    const { accounts, remove } = await databaseFor(project);
    const result = await project.run(
      planOf({ ...accounts(), [field]: [...remove(""), "{{trial}}"] }, ["race"], scenario),
    );
    expect(result).toMatchObject({ code: 3, reason: expect.stringMatching(/not isolated.*was gone/), findings: [] });
  });

  test.for([TOKEN, DELETE])("state in memory is not taken for a store", async (scenario, { project, expect }) => {
    const { accounts } = await databaseFor(project);
    const result = await project.run(planOf(accounts("memory"), [], scenario));
    expect(result).toMatchObject({ verdict: "pass", states: [{ durable: false }] });
    expect(result.findings.find(({ check }) => check === "lost-write").fix).toMatch(/^Commit it to the database/);
  });

  test("a log in {{dir}} does not vouch for the name", async ({ project, expect }) => {
    const { accounts, values } = await databaseFor(project);
    const target = accounts("ignores-name", { REQUEST_LOG: "{{dir}}/requests.log" });
    const result = await project.run(planOf(target, ["race"], TRANSFER));
    expect(result).toMatchObject({ code: 3, reason: expect.stringContaining("not isolated") });

    const blind = { ...SCENARIOS["a counter"], observe: { command: ["echo", "{{trial}}"] } };
    const { a: before } = JSON.parse(values.get("real"));
    expect((await project.run(planOf(target, undefined, blind))).verdict).toBe("inconclusive");
    expect(JSON.parse(values.get("real")).a).toBe(before + 1);
  });
});

describe.concurrent("a run under {{trial}}", () => {
  test.for([{}, { REQUEST_LOG: "{{dir}}/requests.log" }])(
    "skips disk-full, and passes, with %j",
    async (env, { project, expect }) => {
      const { accounts } = await databaseFor(project);
      const result = await project.run(planOf(accounts("", env), ["race", "disk-full"], TRANSFER));
      expect(result.verdict).toBe("pass");
      expect(result.notTested).toContainEqual({
        what: "disk-full on transfer",
        verdict: "skipped",
        reason: expect.stringContaining("database server"),
      });
    },
  );

  test("is told how to mend a lock in a database, which a kill left taken", async ({ project, expect }) => {
    project.waits = { lockMs: [10] };
    const { accounts } = await databaseFor(project);
    const { findings } = await project.run(planOf(accounts("lock-key"), ["kill"], TOKEN));
    expect(findings.find(({ check }) => check === "damaged-state").fix).toMatch(/in Redis/);
    expect(findings.map(({ fix }) => fix).join()).not.toMatch(/\bfile\b|flock/);
  });

  test("has its trials in parallel", async ({ project, expect }) => {
    const { accounts } = await databaseFor(project);
    await project.run(planOf({ ...accounts(), ...noting() }, ["race"], TOKEN, { limits: { repeat: 4 } }));
    let open = 0;
    const depths = commandsRun(project).map(([field]) => (field === "prepare" ? ++open : --open));
    // The isolation control and its neighbour make two.
    expect(Math.max(...depths)).toBeGreaterThan(2);
    expect(open).toBe(0);
  });

  test("masks the name in models and fingerprints, and observe.ignore takes it", async ({ project, expect }) => {
    const { accounts } = await databaseFor(project);
    const scenario = { ...TOKEN, observe: { tool: "list", ignore: ["{{trial}}:cou*"] } };
    const { findings, states } = await project.run(planOf(accounts("racy,tells-name"), ["race"], scenario));
    expect(findings.map(({ fingerprint }) => fingerprint)).toContain("lost-write:accounts-_trial_:open:race");
    expect(states[0].models).toEqual([{ part: "{{trial}}:accounts.*", model: "set" }]);
  });

  test("keeps both commands in a regression and their scripts in a bundle", async ({ project, expect }) => {
    const { accounts } = await databaseFor(project);
    for (const field of ["prepare", "cleanup"]) project.write(`${field}.sh`, `echo ${field} "$1" >> commands`);
    const commands = { prepare: ["sh", "prepare.sh", "{{trial}}"], cleanup: ["sh", "-c", "sh cleanup.sh {{trial}}"] };
    const { call, run } = await project.connect();
    const { findings } = await run(planOf({ ...accounts("racy"), ...commands }, ["race"], TOKEN));
    const { id } = findings.find(({ check }) => check === "lost-write");
    project.write("commands", "");
    const { file, verdict } = await call("regress", { finding: id });
    expect(verdict).toBe("reproduced");
    expect(JSON.parse(project.read(file)).target).toMatchObject(commands);
    expect(commandsRun(project).at(-1)[0]).toBe("cleanup");
    expect((await call("bundle", { id, out: "out" })).source).toEqual(["prepare.sh", "cleanup.sh"]);
  });

  test.for([
    ["SIGINT", ["prepare", "cleanup"]],
    ["SIGTERM", ["prepare", "cleanup"]],
    ["SIGHUP", ["prepare", "cleanup"]],
    ["SIGKILL", ["prepare"]],
    ["SIGINT", ["prepare", "cleanup"], TWICE_AT_A_TERMINAL],
  ])("that %s ends in a call has run %j", async ([signal, fields, change], { project, expect }) => {
    const target = { ...notes({ BUG: "slow-call", NAME: "{{trial}}", LOG: project.path("log") }), ...noting() };
    const plan = project.write("plan.json", planOf(target, [], ADD, { limits: { timeoutMs: 120_000 } }));
    const { child, ended } = project.start(["run", plan, "--yes"], change && withAlteredNode(project, change));
    await vi.waitUntil(() => project.read("log").includes("add_note"), { timeout: 120_000 });
    child.kill(signal);
    await ended;
    await vi.waitUntil(() => project.leftovers().length === 0, { timeout: 120_000 });
    expect(commandsRun(project).map(([field]) => field)).toEqual(fields);
  });
});
