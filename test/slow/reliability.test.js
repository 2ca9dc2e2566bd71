import { sqliteDriver } from "../../dist/store/driver.js";
import { check } from "../support/check.js";
import { KilledProject } from "../support/kills.js";
import { ADD, found, notes, planOf } from "../support/plans.js";
import { CLI, ROOT, test } from "../support/project.js";

test("eight processes make the store together and lose nothing", async ({ project, expect }) => {
  const files = Array.from({ length: 8 }, (_, seed) =>
    project.write(`${seed}.json`, planOf(notes(), [], ADD, { seed, limits: { repeat: 2 } })),
  );
  const runs = await Promise.all(files.map((file) => project.start(["run", file, "--yes", "--json"]).ended));
  expect(runs.map(({ json }) => json.trials?.pass)).toEqual(Array(8).fill(2));
  const db = new (sqliteDriver())(project.path(".shakedown/evidence.db"));
  const whole =
    "SELECT count(*) FROM trials WHERE chain = (SELECT hash FROM events WHERE stream = trials.id AND seq = (SELECT count(*) FROM events WHERE stream = trials.id))";
  expect(db.prepare(whole).pluck().get()).toBe(16);
  db.close();
});

test.skipIf(process.platform !== "linux")(
  "killed at 30 seeded points, it leaves nothing behind and loses nothing that it had reported",
  { timeout: 600_000 },
  async ({ expect }) => {
    const killed = new KilledProject();
    const points = [];
    for (let point = 0; point < 30; point++) points.push(await killed.killAt(1, point));
    expect([...points.flatMap(({ problems }) => problems), ...(await killed.finish())]).toEqual([]);
    expect(points.some(({ wasKilled }) => wasKilled)).toBe(true);
  },
);

test("Shakedown passes its own check", async ({ project, expect }) => {
  const result = await check(project, ["--fault", "lost-reply", "--", process.execPath, CLI, "serve"]);
  expect(result.verdict).toBe("pass");
  // It takes an optional field inside another, and a value of the reply that is named like no id.
  expect(result.plan.scenarios.find(({ name }) => name === "approve")).toMatchObject({
    setup: [{ tool: "plan", arguments: { target: { command: "{{token}}" } } }],
    call: { arguments: { digest: "{{setup.0.result.digest}}" } },
  });
});

test("Shakedown passes its own default faults", async ({ project, expect }) => {
  const { json: result } = await project.cli(
    "run",
    "examples/self.json",
    "--yes",
    "--json",
    "--cwd",
    ROOT,
    "--store",
    project.path("self.db"),
  );
  expect(found(result).filter((finding) => finding.startsWith("error"))).toEqual([]);
  expect(result).toMatchObject({ verdict: "pass", tools: [{ seen: { retrySafe: "yes", survivesKill: "yes" } }] });
});
