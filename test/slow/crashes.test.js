import { describe } from "vitest";
import { found, planOf } from "../support/plans.js";
import { test } from "../support/project.js";
import { GIVE, QUICK_SHOPS, SELL, SHOPS, shop } from "../support/shop.js";
import { testShops } from "../support/shop-tests.js";

testShops(SHOPS.filter(({ name }) => !QUICK_SHOPS.includes(name)));

describe.concurrent("a sound store passes both races, alone and alongside", () => {
  const stores = [
    ["a lock file that names its owner", shop()],
    ["SQLite with a WAL", shop({ SHOP: "sqlite" })],
    ["SQLite with a journal, in Python", shop({ SHOP: "sqlite", STOCK: "5" }, "python")],
    ["flock", shop({}, "python")],
  ];
  test.for(stores.filter(([, target]) => target))("%s", async ([, target], { project, expect }) => {
    const result = await project.run(planOf(target, ["race", "two-processes"], GIVE));
    expect([result.verdict, result.reason, found(result)]).toEqual(["pass", undefined, []]);
    const variants = (await project.items(result.run, "trials")).map(({ variant }) => variant);
    expect(variants).toEqual(expect.arrayContaining(["held", "alongside", "give first", "give second"]));
  });
});

describe.concurrent("a held call raises no false alarm", () => {
  test("where the write follows the reply", async ({ project, expect }) => {
    const result = await project.run(planOf(shop({ LATE_MS: "200" }), ["race"], SELL));
    expect([result.verdict, result.reason, found(result)]).toEqual(["pass", undefined, []]);
  });

  test("where a reading says how long it waited", async ({ project, expect }) => {
    const scenario = { ...SELL, alongside: [{ tool: "overview", arguments: { timed: true } }] };
    const result = await project.run(planOf(shop(), ["race"], scenario));
    expect([result.verdict, found(result).filter((one) => one !== "warning race-anomaly race")]).toEqual(["pass", []]);
  });
});

describe.concurrent("a kill raises no false alarm", () => {
  test.for([
    ["where the first call sets the store up in a step of its own", { LAZY: "1" }],
    ["where a retry is told what any other call would be", { STOCK: "5", STOCK_FIRST: "1" }],
  ])("%s", async ([, env], { project, expect }) => {
    const result = await project.run(planOf(shop(env), ["kill"], SELL));
    expect([result.verdict, result.reason, found(result)]).toEqual(["pass", undefined, []]);
  });
});

test("a new call after a restart is judged, unless it needs the login of its setup", async ({ project, expect }) => {
  const scenario = { ...SELL, setup: [{ tool: "give", arguments: { text: "login" } }] };
  const loggedIn = await project.run(planOf(shop({ LOGIN: "1" }), ["kill", "signal"], scenario));
  expect([loggedIn.verdict, loggedIn.reason, found(loggedIn)]).toEqual(["pass", undefined, []]);
  expect(loggedIn.states[0].kills.tried).toBe(loggedIn.states[0].kills.of);
  project.waits = { lockMs: [20, 20] };
  const locked = await project.run(planOf(shop({ BUG: "ownerless-lock" }), ["kill"], scenario));
  expect(found(locked)).toEqual(["error damaged-state kill"]);
});

test("a later entry about a call is no damage, and a second one like the first is", async ({ project, expect }) => {
  const shipped = await project.run(planOf(shop({ SHOP: "events" }), [], SELL));
  expect([shipped.verdict, found(shipped)]).toEqual(["inconclusive", []]);
  expect(shipped.reason).toContain('a word that no control had: "shipped"');
  const replayed = await project.run(planOf(shop({ SHOP: "events", BUG: "replays-orders" }), [], SELL));
  expect(found(replayed)).toEqual(["error damaged-state"]);
});

test("a child that runs on after a cancel is found, however long the call", async ({ project, expect }) => {
  const env = { SHOP: "receipts", CHILD_MS: "2500" };
  const blind = { ...SELL, observe: { tool: "overview", ignore: ["bytes"] } };
  const [broken, twin] = await Promise.all(
    [{ ...env, BUG: "child-runs-on" }, env].map(async (own, index) => {
      const file = project.write(`${index}.json`, planOf(shop(own), ["cancel"], blind));
      return (await project.cli("run", file, "--yes", "--json")).json;
    }),
  );
  expect(found(broken)).toEqual(["warning ignores-cancel cancel"]);
  expect(broken.findings.find(({ check }) => check === "ignores-cancel").observed).toMatch(
    /which it started, still ran/,
  );
  expect([twin.verdict, found(twin)]).toEqual(["pass", []]);
});
