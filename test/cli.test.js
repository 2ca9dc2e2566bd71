import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe } from "vitest";
import { ADD, found, notes, planOf } from "./support/plans.js";
import { test } from "./support/project.js";

/** The build heads each module of a joined file with its path. */
const joinedIn = (url) =>
  url.includes("/cli/joined/")
    ? Array.from(readFileSync(new URL(url), "utf8").matchAll(/^\/\/ (dist\/.*\.js)$/gm), ([, path]) => `/${path}`)
    : url;

/** The modules that the CLI's process loads for a command line. */
async function modulesOf(project, args) {
  const folder = project.path("coverage");
  await project.start(args, { env: { ...project.env, NODE_V8_COVERAGE: folder } }).ended;
  return readdirSync(folder).flatMap((name) =>
    JSON.parse(project.read(`coverage/${name}`)).result.flatMap(({ url }) => joinedIn(url)),
  );
}

describe.concurrent("the CLI", () => {
  test("--help lists the commands by job, with testing a server first", async ({ project, expect }) => {
    const { code, stdout } = await project.cli("--help");
    expect(code).toBe(0);
    expect(stdout).toMatch(/display help for command\n\nTest a server:\n {2}check /);
    expect(stdout).not.toContain("Commands:");
  });

  test("--help loads nothing of the engine but its version and the formats' names", async ({ project, expect }) => {
    const loaded = (await modulesOf(project, ["--help"])).flatMap(
      (url) => /\/dist\/(src\/(engine|tools)|store)\/.*/.exec(url)?.[0] ?? [],
    );
    expect(loaded.sort()).toEqual(["/dist/src/engine/base/version.js", "/dist/src/engine/report/list.js"]);
  });

  test("a plain proxy, for which a host waits, loads no schemas and no SDK", async ({ project, expect }) => {
    const loaded = await modulesOf(project, ["proxy", "--", "true"]);
    expect(loaded).toContainEqual(expect.stringContaining("serve-proxy.js"));
    expect(loaded.filter((url) => /node_modules\/(zod|ajv|@modelcontextprotocol)\//.test(url))).toEqual([]);
  });

  test("a call in process has its own temporary folder and waits", async ({ project, expect }) => {
    project.waits = { exitMs: 123 };
    const result = await project.run(planOf(notes({ BUG: "stays" }), []));
    expect(found(result)).toEqual(["error outlives-client"]);
    const [trial] = await project.items(result.run, "trials");
    expect(await project.items(trial.id, "events")).toContainEqual(
      expect.objectContaining({ kind: "linger", ms: 123 }),
    );
    project.env.TMPDIR = project.path("absent");
    expect(await project.run(planOf(notes(), []))).toMatchObject({
      code: 2,
      error: expect.stringContaining("Set TMPDIR"),
    });
  });

  test("the demo goes from a finding to a verified fix, and keeps nothing unless asked", async ({
    project,
    expect,
  }) => {
    expect(await project.cli("demo")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/control.*duplicate-effect.*\nREPRODUCED.*NOT-REPRODUCED.*digest: [0-9a-f]{64}/s),
    });
    expect(project.leftovers()).toEqual([]);
    expect(existsSync(project.path(".shakedown"))).toBe(false);
    const { json } = await project.cli("demo", "--out", "kept", "--json");
    expect((await project.cli("inspect", json.run, "--cwd", "kept", "--json")).json.evidence).toBe(json.evidence);
    expect((await project.cli("demo", "--out", "kept")).code).toBe(2);
  });

  test("drafts are written as a plan file that plan accepts", async ({ project, expect }) => {
    const { run } = await project.run({ target: notes(), faults: [] });
    const write = () => project.cli("inspect", run, "--view", "scenarios", "--out", "drafts.json");
    expect((await write()).code).toBe(0);
    expect(JSON.parse(project.read("drafts.json")).scenarios[0]).toEqual({ ...ADD, name: "add_note" });
    expect((await project.cli("plan", "drafts.json")).code).toBe(0);
    expect((await write()).code).toBe(2);
  });

  test.for([
    [["nonsense"]],
    [["run", "--nonsense"]],
    [["run", "--yes", "--"]],
    [["inspect", "--cwd", ""]],
    [["run", "--tool", "x", "--args", "{", "--", "node"]],
  ])("bad usage exits 2: %s", async ([args], { project, expect }) =>
    expect(await project.cli(...args)).toMatchObject({ code: 2, stdout: "" }),
  );
});
