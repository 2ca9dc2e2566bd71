// Shakedown's own reliability. Being killed is in lifecycle.test.js, and a damaged store in server.test.js.

import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { mismatch } from "../dist/src/engine/base/json-schema.js";
import { sqliteDriver } from "../dist/store/driver.js";
import { claude, conversations, hook } from "./capture/support.js";
import { notes, planOf } from "./support/plans.js";
import { CLI, launch, ROOT, test } from "./support/project.js";

const canMount = spawnSync("unshare", ["-rm", "true"]).status === 0;
const json = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));

describe.concurrent("the store", () => {
  test("a full disk gives a message, and earlier runs are still there", async ({ project, expect }) => {
    const first = await project.run(planOf(notes(), []));
    // The limit is in blocks of 512 or 1024 bytes: room to open the store, and none for a whole run.
    const limited = [
      "-c",
      'ulimit -f 160 && exec "$@"',
      "sh",
      process.execPath,
      CLI,
      "run",
      project.write("all.json", planOf(notes())),
      "--yes",
    ];
    expect(await launch("sh", limited, { cwd: project.root, env: project.env }).ended).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("the disk may be full"),
    });
    expect((await project.cli("inspect", first.run, "--json")).json).toMatchObject({
      verdict: "pass",
      evidence: first.evidence,
    });
    expect((await project.cli("inspect", "--json")).json.items[0].status).toBe("interrupted");
    expect(project.leftovers()).toEqual([]);
  });

  test.skipIf(!canMount)("one on a read-only disk is read whole, though it is old", async ({ project, expect }) => {
    const { run } = json("test/formats/1/expected.json");
    cpSync(join(ROOT, "test/formats/1/evidence.db"), project.path("disk/evidence.db"));
    await hook(project, "claude-code --store disk/evidence.db", claude.failing("make"));
    const script = 'mount --bind disk disk && mount -o remount,bind,ro disk && exec "$@" --store disk --json';
    const cli = (...args) =>
      launch("unshare", ["-rm", "sh", "-c", script, "sh", process.execPath, CLI, ...args], {
        cwd: project.root,
        env: project.env,
      }).ended;
    expect((await cli("inspect", run)).json.findings).toMatchObject([{ check: "duplicate-effect" }]);
    expect((await cli("inspect", "--view", "conversations")).json.items).toMatchObject([{ failed: 1 }]);
    const plan = project.write("plan.json", planOf(notes({ LOG: project.path("log") }), []));
    expect((await cli("run", plan, "--yes")).json.error).toMatch(/disk.evidence.db cannot be opened for writing/);
    expect([project.read("log"), project.leftovers()]).toEqual(["", []]);
  });

  test("a folder that cannot be written gives a message, before anything starts", async ({ project, expect }) => {
    // A file in the folder's place stops root too, which permissions would not.
    project.write(".shakedown", "mine");
    expect(await project.run(planOf(notes({ LOG: project.path("log") }), []))).toMatchObject({
      code: 2,
      error: expect.stringMatching(/cannot be opened for writing.*--store/),
    });
    expect([project.read(".shakedown"), project.read("log")]).toEqual(["mine", ""]);
  });
});

test("the plan's JSON Schema takes the examples, and nothing misspelt", ({ expect }) => {
  const schema = json("dist/plan.schema.json");
  for (const name of ["memory", "filesystem", "self"])
    expect(mismatch(schema, json(`examples/${name}.json`))).toBeUndefined();
  expect(mismatch(schema, { target: { command: "x" }, faults: ["rase"] })).toContain("/faults/0");
});

// These files were written by format 1. They are never made again: every later version must open them as they are.
describe.concurrent("format 1 still opens", () => {
  const formats = test.extend({
    kept: async ({ project }, use) => {
      cpSync(join(ROOT, "test/formats/1"), project.root, { recursive: true });
      for (const name of ["server.mjs", "orders.mjs"]) cpSync(join(ROOT, "demo", name), project.path(name));
      await use(JSON.parse(project.read("expected.json")));
    },
  });

  formats("a store", async ({ project, kept, expect }) => {
    const inspect = async (...args) => (await project.cli("inspect", ...args, "--store", "evidence.db", "--json")).json;
    const run = await inspect(kept.run);
    expect(run).toMatchObject({ verdict: "fail", evidence: kept.evidence, findings: [{ check: "duplicate-effect" }] });
    expect((await inspect(run.findings[0].id)).items.map(({ kind }) => kind)).toContain("state");
    expect((await inspect(run.items[0].id)).altered).toBeUndefined();
    expect(await inspect("orders")).toMatchObject({
      chain: "intact",
      items: expect.arrayContaining([expect.objectContaining({ tool: "place_order" })]),
    });
  });

  formats("a store is migrated whole, and then takes a conversation", async ({ project, kept: _, expect }) => {
    const tables = ["approvals", "runs", "trials", "findings", "attachments", "recordings", "events"];
    const read = () => {
      const sqlite = new (sqliteDriver())(project.path("evidence.db"));
      const rows = tables.map((table) => sqlite.prepare(`SELECT * FROM ${table}`).all());
      const version = sqlite.pragma("user_version", { simple: true });
      sqlite.close();
      return { version, rows };
    };
    const before = read();
    await project.cli("status", "--store", "evidence.db");
    expect([before.version, read()]).toMatchObject([1, { version: 2, rows: before.rows }]);
    await hook(project, "claude-code --store evidence.db", claude.failing("make"));
    expect(await conversations(project, "--store", "evidence.db")).toMatchObject([{ failed: 1 }]);
  });

  formats("a regression, under the digest that its test pinned", async ({ project, kept, expect }) => {
    expect((await project.cli("verify", "regression.json", "--approve", kept.digest, "--json")).json.verdict).toBe(
      "reproduced",
    );
  });

  formats("a lock file", async ({ project, kept: _, expect }) => {
    expect((await project.cli("diff", "orders.lock", "--", process.execPath, "server.mjs")).code).toBe(0);
  });

  formats("a bundle", async ({ project, kept, expect }) => {
    expect((await project.cli("import", "bundle")).code).toBe(0);
    expect((await project.cli("inspect", kept.run, "--json")).json.findings[0].check).toBe("duplicate-effect");
  });
});
