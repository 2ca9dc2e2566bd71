// The examples, on a real Postgres and a real Redis. `.ci/with-databases npm run test:slow` starts both.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { found } from "../support/plans.js";
import { ROOT, test } from "../support/project.js";

const { TEST_POSTGRES_PORT, TEST_REDIS_PORT, TEST_DATABASES } = process.env;
const lines = ([command, ...args], env) =>
  execFileSync(command, args, { env, encoding: "utf8" }).split("\n").filter(Boolean);

const DATABASES = [
  {
    name: "postgres",
    port: TEST_POSTGRES_PORT,
    env: { PGHOST: "127.0.0.1", PGPORT: TEST_POSTGRES_PORT, PGUSER: "shakedown", PGPASSWORD: undefined },
    namedBy: "PGDATABASE",
    list: ["psql", "-XAt", "-c", "SELECT datname FROM pg_database", "postgres"],
  },
  {
    name: "redis",
    port: TEST_REDIS_PORT,
    env: { REDIS_URL: `redis://127.0.0.1:${TEST_REDIS_PORT}` },
    namedBy: "KEY_PREFIX",
    list: ["redis-cli", "-p", TEST_REDIS_PORT, "KEYS", "*"],
  },
];

const FAULTS = ["lost-reply", "race", "two-processes", "kill", "disk-full"];

describe.concurrent.for(DATABASES)("the example for $name", ({ name, port, env, namedBy, list }) => {
  /** Runs the example's plan. Also yields the names that were in the database afterwards. */
  async function run({ project, skip, expect }, { FIXED, faults, change = (target) => target }) {
    skip(!port && TEST_DATABASES !== "required", `No ${name} is running: use .ci/with-databases`);
    expect(port, `The port of ${name}`).toBeTruthy();
    Object.assign(project.env, env, { FIXED });
    const plan = JSON.parse(readFileSync(join(ROOT, "examples", name, "plan.json"), "utf8"));
    const target = change({ ...plan.target, cwd: ROOT });
    const result = await project.run({ ...plan, target, faults, limits: { timeoutMs: 60_000 } });
    const [once] = await project.items(result.run, "trials");
    const [prefix] = /zq0[a-z]{5}/.exec(JSON.stringify(await project.items(once.id, "events")));
    return { ...result, left: lines(list, project.env).filter((line) => line.includes(prefix)) };
  }

  test("loses writes, is told how to keep them in a database, and leaves nothing", async ({
    project,
    skip,
    expect,
  }) => {
    const result = await run({ project, skip, expect }, { faults: ["race"] });
    expect(found(result)).toContain("error lost-write race");
    expect(result).toMatchObject({ code: 1, trials: { inconclusive: 0 }, left: [] });
    expect(result.findings.map(({ fix }) => fix).join()).not.toMatch(/\bfile\b/);
  });

  test("passes once it is repaired", async ({ project, skip, expect }) => {
    const result = await run({ project, skip, expect }, { FIXED: "1", faults: FAULTS });
    expect(found(result)).toEqual([]);
    expect(result).toMatchObject({ verdict: "pass", states: [{ durable: true }], left: [] });
    expect(result.tools[0].seen).toMatchObject({ retrySafe: "yes", survivesKill: "yes" });
    expect(result.notTested.find(({ what }) => what.includes("disk-full")).verdict).toBe("skipped");
  });

  test("is stopped before any fault where the name is in the wrong variable", async ({ project, skip, expect }) => {
    const change = (target) => ({ ...target, env: { ...target.env, [namedBy]: "postgres", UNREAD: "{{trial}}" } });
    const result = await run({ project, skip, expect }, { faults: FAULTS, change });
    expect(result).toMatchObject({ code: 3, reason: expect.stringContaining("is not isolated"), left: [] });
    expect(found(result)).toEqual([]);
  });
});
