// Shakedown's own reliability. Being killed is in lifecycle.test.js, and a damaged store in server.test.js.

import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { mismatch } from "../dist/src/engine/base/json-schema.js";
import { claude, hook } from "./capture/support.js";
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
