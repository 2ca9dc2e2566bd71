import { once } from "node:events";
import { readdirSync } from "node:fs";
import { PassThrough, Readable } from "node:stream";
import { describe, vi } from "vitest";
import { runCli } from "../dist/src/cli/run-cli.js";
import { sqliteDriver } from "../dist/store/driver.js";
import { commit } from "./investigation/support.js";
import { fixture } from "./support/plans.js";
import { test } from "./support/project.js";

const eventually = (holds) => vi.waitUntil(holds, { timeout: 120_000, interval: 20 });

/** A survey whose target does not start until the project has a file `go`. */
function heldPlan(project) {
  const server = `"${process.execPath}" "${fixture("notes.mjs")}"`;
  project.write("server.sh", `until [ -e go ]; do sleep 0.05; done; exec ${server}`);
  project.write(".env", "DB_PASSWORD=first-password");
  project.env.MODE = "first";
  const target = { command: "sh", args: ["server.sh"], env: { DATA: "{{dir}}", MODE: "${MODE}" }, envFile: ".env" };
  return { target, faults: [], limits: { timeoutMs: 120_000 } };
}

const runsOf = async (project) => (await project.cli("inspect", "--json")).json.items;

describe.concurrent("a run under way", () => {
  test("is not joined with another value, credential, shard, seed or code", async ({ project, expect }) => {
    const file = project.write("plan.json", heldPlan(project));
    project.write(".gitignore", ".env\ndist");
    commit(project, "One", { "rules.txt": "first" });
    const runs = [];
    const start = async (...flags) => {
      runs.push(project.cli("run", file, "--yes", "--json", ...flags));
      await eventually(async () => (await runsOf(project)).length === runs.length);
    };
    await start("--shard", "1/2");
    await start("--shard", "2/2");
    await start();
    await start("--seed", "2");
    project.env.MODE = "second";
    await start();
    project.write(".env", "DB_PASSWORD=second-password");
    await start();
    for (const [name, text] of [
      ["rules.txt", "second"],
      ["new.txt", "untracked"],
      ["dist/a.js", "1"],
      ["dist/a.js", "2"],
    ]) {
      project.write(name, text);
      await start();
    }
    project.write("go", "");
    const results = (await Promise.all(runs)).map(({ json }) => json);
    expect(new Set(results.map(({ run }) => run)).size).toBe(runs.length);
    expect(results.filter(({ joined }) => joined)).toEqual([]);
    expect(project.leftovers()).toEqual([]);
  });

  test("is joined from another process for the same work, which says so and stores no value", async ({
    project,
    expect,
  }) => {
    const plan = heldPlan(project);
    commit(project, "One", { "plan.json": plan, ".gitignore": ".env" });
    const first = project.start(["run", "plan.json", "--yes", "--json"]);
    const { id } = await eventually(async () => (await runsOf(project))[0]);
    const { digest } = (await project.cli("plan", "plan.json", "--json")).json;
    project.env.UNUSED = "by the plan";
    const { raw } = await project.connect();
    const { structuredContent, content } = await raw("run", { digest, waitMs: 0 });
    expect(content[0].text).toContain(`This joined ${id}`);
    expect(structuredContent).toMatchObject({ run: id, joined: true });

    // Progress on a terminal shows that the second command is waiting for a run.
    const stdout = new PassThrough();
    const stderr = Object.assign(new PassThrough(), { isTTY: true });
    const host = { cwd: project.root, environment: project.env, stdin: Readable.from([]), stdout, stderr };
    const second = runCli(["run", "plan.json", "--yes"], host);
    await once(stderr, "data");
    project.write("go", "");
    expect((await first.ended).json).not.toHaveProperty("joined");
    expect([await second, String(stdout.read())]).toEqual([0, expect.stringContaining(`This joined ${id}`)]);

    const db = new (sqliteDriver())(project.path(".shakedown/evidence.db"));
    expect(db.prepare("SELECT body FROM attachments WHERE name = 'work'").all()).toEqual([]);
    db.close();
    for (const name of readdirSync(project.path(".shakedown")))
      expect(project.read(`.shakedown/${name}`)).not.toContain("first-password");
  });

  test.for([
    ["outside git", false, []],
    ["that names a file outside its repository", true, [fixture("notes.mjs")]],
  ])("%s is not joined by another command", async ([, inGit, more], { project, expect }) => {
    const plan = heldPlan(project);
    plan.target.args.push(...more);
    project.write("plan.json", plan);
    if (inGit) commit(project, "One");
    const runs = [];
    for (const started of [1, 2]) {
      runs.push(project.cli("run", "plan.json", "--yes", "--json"));
      await eventually(async () => (await runsOf(project)).length === started);
    }
    project.write("go", "");
    expect((await Promise.all(runs)).filter(({ json }) => json.joined)).toEqual([]);
  });

  test("of a server's own is joined until its script is edited", async ({ project, expect }) => {
    const { run, call } = await project.connect();
    const { digest, run: id } = await run(heldPlan(project), 0);
    expect(await call("run", { digest, waitMs: 0 })).toMatchObject({ run: id, joined: true });
    project.write("server.sh", `${project.read("server.sh")} # fixed`);
    expect((await call("run", { digest, waitMs: 0 })).run).not.toBe(id);
  });

  test("on real data is joined by its own server, though its approval is used up", async ({ project, expect }) => {
    const { run, call } = await project.connect();
    const { target, ...rest } = heldPlan(project);
    const { digest, run: id } = await run({ ...rest, target: { ...target, env: { DATA: "data" } } }, 0);
    project.write("server.sh", `${project.read("server.sh")} # changed`);
    expect(await call("run", { digest, waitMs: 0 })).toMatchObject({ run: id, joined: true });
  });
});
