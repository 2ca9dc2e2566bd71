// A check's pass is earned, whatever its tools are named and wherever its budget ends.
import { describe } from "vitest";
import { causesIn, check } from "../support/check.js";
import { fixture } from "../support/plans.js";
import { test } from "../support/project.js";

const server = (only, ...flags) => [
  ...flags,
  "--env",
  `ONLY=${only}`,
  "--",
  process.execPath,
  fixture("lookalikes.mjs"),
];
const RACE = ["--fault", "race"];

describe.concurrent("check", () => {
  test("calls no tool that may kill, however much it sounds like a reader", async ({ project, expect }) => {
    const result = await check(project, server("kill|stop|process|terminate|create_note", ...RACE));
    const spared = result.explored.filter(({ tool }) => tool !== "create_note");
    expect(spared).toHaveLength(5);
    for (const one of spared)
      expect([one.error, one.scenario]).toEqual([expect.stringContaining("not called"), undefined]);
    const [{ id }] = await project.items(result.run, "trials");
    expect(JSON.stringify(await project.items(id, "frames"))).not.toContain("forbidden");
    expect(result.next ?? "").not.toContain("Complete a scenario");
  });

  test.for(["create_contact", "reset_all", "open_ticket"])(
    "gives no pass where %s never wrote",
    async (tool, { project, expect }) => {
      const result = await check(project, server(`${tool}|list_notes`, ...RACE));
      expect(result.verdict).toBe("inconclusive");
      expect(result.explored.find((one) => one.tool === tool).status).toBe("not-exercised");
    },
  );

  test("reaches the last of many operations", async ({ project, expect }) => {
    expect(causesIn(await check(project, server("journal", ...RACE)))).toEqual(["lost-write race"]);
  });

  test("races a tool only with those that work after its own setup", async ({ project, expect }) => {
    const result = await check(project, server("login|note|remark|published", ...RACE));
    expect(result).toMatchObject({ verdict: "pass", toolCount: { tested: 5, of: 5 } });
  });

  test("gives no pass and no claim where the budget ends between a plain race and a held one", async ({
    project,
    expect,
  }) => {
    const flags = ["--budget", "20", "--timeout-ms", "600000", "--env", "STALLS_WHEN_TRACED=1", ...RACE];
    const result = await check(project, server("create_note", ...flags));
    expect(result).toMatchObject({ verdict: "inconclusive", toolCount: { tested: 0 } });
    expect(JSON.stringify(result.tools)).not.toContain('"yes"');
  });

  test("gives each call a record of its own, though a reader lists one", async ({ project, expect }) => {
    project.write("seed/notes.json", { isIn: true, notes: [{ text: "old", remarks: [] }] });
    const { plan } = await check(project, server("note|published", "--template", "seed", "--fault", "none"));
    const { setup } = plan.scenarios.find(({ name }) => name === "mark_published");
    expect(new Set(setup.map(({ tool }) => tool))).toEqual(new Set(["create_note"]));
  });

  test("funds a record through an optional amount", async ({ project, expect }) => {
    const { plan } = await check(project, server("purse|spend", "--fault", "none"));
    expect(plan.scenarios.find(({ name }) => name === "spend").setup[0].arguments.coins).toBe(1000);
  });

  test("finds a key that is looked up before the lock, and verifies the fix", async ({ project, expect }) => {
    project.write("server.mjs", `process.env.BUG = "1"; await import(${JSON.stringify(fixture("lookalikes.mjs"))});`);
    const result = await check(project, [...RACE, "--env", "ONLY=order|list", "--", process.execPath, "server.mjs"]);
    expect(result.findings[0]).toMatchObject({ level: "error", check: "duplicate-effect", variant: "held-retry" });
    expect(result.tools.find(({ tool }) => tool === "place_order").seen.retrySafe).toBe("no");
    const { json } = await project.cli("regress", result.findings[0].id, "--yes", "--json");
    expect(json.verdict).toBe("reproduced");
    project.write("server.mjs", project.read("server.mjs").replace('"1"', '""'));
    expect((await project.cli("verify", json.file, "--yes")).code).toBe(0);
  });

  test("counts no call as served that was refused as busy, and then found the last one gone", async ({
    project,
    expect,
  }) => {
    const result = await check(project, server("take|list", ...RACE));
    expect(causesIn(result)).toEqual([]);
    expect(result.explored.find(({ tool }) => tool === "take_the_last").status).toBe("tested");
  });
});
