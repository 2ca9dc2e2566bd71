import { describe } from "vitest";
import { fixture, found, notes, planOf } from "../support/plans.js";
import { NO_LATE_WRITES, test } from "../support/project.js";
import { GIVE, QUICK_SHOPS, SELL, SHOPS, shop } from "../support/shop.js";
import { testShops } from "../support/shop-tests.js";

testShops(SHOPS.filter(({ name }) => QUICK_SHOPS.includes(name)));

describe.concurrent("steps", () => {
  test("a regression names its point, reproduces, and verifies a fix", async ({ project, expect }) => {
    const [source] = shop().args;
    const become = (BUG) =>
      project.write("server.mjs", `process.env.BUG = ${JSON.stringify(BUG)}; await import(${JSON.stringify(source)});`);
    const target = { ...shop({ SHOP: "sign" }), args: ["server.mjs"] };
    project.waits = NO_LATE_WRITES;
    become("in-place");
    const { findings, states } = await project.run(planOf(target, ["kill"], SELL));
    expect(states[0].kills).toEqual({ by: "preload", tried: 1, of: 1 });

    const { json } = await project.cli("regress", findings.find(({ level }) => level === "error").id, "--json");
    expect(json.verdict).toBe("reproduced");
    expect(JSON.parse(project.read(json.file))).toMatchObject({
      point: 'after it emptied "shop.json", before it wrote "shop.json"',
      limits: { repeat: 3 },
    });
    become("");
    const verify = async () => {
      const { verdict, reason, run } = (await project.cli("verify", json.file, "--json")).json;
      return [
        verdict,
        reason.split(" did not show in ")[1],
        (await project.items(run, "trials")).some(({ round }) => round),
      ];
    };
    expect(await verify()).toEqual(["not-reproduced", "1 round, which tried each step of the call.", false]);
    project.write(json.file, { ...JSON.parse(project.read(json.file)), point: undefined });
    expect(await verify()).toEqual(["not-reproduced", "3 rounds.", true]);
  });

  test.for([
    ["race", "racy-at-a-step", "atomic", /^not-reproduced .* 10 rounds\.$/],
    ["kill", "in-place", "atomic", /^not-reproduced .* 1 round, /],
    ["kill", "in-place", "backing-up", /^not-reproduced .* 3 rounds\.$/],
  ])(
    "one round clears only a kill, of a call that always takes the same steps: %s of %s, fixed as %s",
    async ([fault, broken, fixed, said], { project, expect }) => {
      const become = (name) =>
        project.write(
          "server.mjs",
          `process.env.STORE = "${name}"; await import(${JSON.stringify(fixture("notes.mjs"))});`,
        );
      project.waits = NO_LATE_WRITES;
      become(broken);
      const { findings } = await project.run(planOf({ ...notes(), args: ["server.mjs"] }, [fault]));
      const { file } = (await project.cli("regress", findings[0].id, "--json")).json;
      become(fixed);
      const { verdict, reason } = (await project.cli("verify", file, "--json")).json;
      expect(`${verdict} ${reason}`).toMatch(said);
    },
  );

  test("a point holds no part of a secret in a long file name", async ({ project, expect }) => {
    const key = "Zq8vLm2Xw9Rt4Yp7Kd3Hs6Fb1Nc5Gj0AeUo";
    project.env.SHOP_API_KEY = key;
    const env = { SHOP: "sign", BUG: "in-place", FILE: `${"x".repeat(55)}-\${SHOP_API_KEY}.json` };
    project.waits = { ...NO_LATE_WRITES, lockMs: [] };
    const { findings } = await project.run(planOf(shop(env), ["kill"], SELL));
    expect(findings.find(({ level }) => level === "error").observed).toContain("x-[redacted:");
    expect(JSON.stringify(findings)).not.toContain(key.slice(0, 12));
  });

  test("the review shows the calls alongside, the hooks and the bound", async ({ project, expect }) => {
    const { stdout } = await project.cli("plan", project.write("plan.json", planOf(shop(), ["race", "kill"], GIVE)));
    expect(stdout).toMatch(/alongside it, at most \d+ times: give \{"text":"\{\{token\}\}"\}/);
    expect(stdout).toContain("NODE_OPTIONS and PYTHONPATH");
    expect(stdout).toMatch(/kill tries at most \d+ such points/);
  });

  test("a call alongside that never works is no pass", async ({ project, expect }) => {
    const scenario = { ...SELL, alongside: [{ tool: "give" }] };
    const result = await project.run(planOf(shop({ SHOP: "sign" }), ["race"], scenario));
    expect([result.verdict, found(result)]).toEqual(["inconclusive", []]);
    expect(result.reason).toBe('give fails in either order: "text must be a string"');
  });

  test("on real data no hook is loaded, and nothing is called alongside", async ({ project, expect }) => {
    const result = await project.run(planOf(shop({ SHOP: "sign", DATA: project.root }), ["race"], GIVE));
    const trials = await project.items(result.run, "trials");
    expect(trials.filter(({ control }) => ["traced", "serial"].includes(control))).toEqual([]);
    expect(trials.filter(({ variant }) => variant).map(({ variant, verdict }) => [variant, verdict])).toEqual([
      ["alongside", "skipped"],
    ]);
  });
});
