import { describe } from "vitest";
import { found, ledger, POST, POST_BY_FILES, planOf } from "../support/plans.js";
import { test } from "../support/project.js";
import { GIVE, LOGGED_IN, QUICK_SHOPS, SELL, SHOPS, shop } from "../support/shop.js";
import { testShops } from "../support/shop-tests.js";
import { storedTrials } from "../support/stored-histories.js";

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

describe.concurrent("after a kill, where each call replaces a value", () => {
  const files = { "book.json": JSON.stringify({ title: "first", revision: 1, entries: [] }) };
  test.for([
    ["a revision, by the tool", "title-with-revision", POST, "pass", []],
    ["a revision, by the files", "title-with-revision", POST_BY_FILES, "pass", []],
    ["what may be a history", "title-with-history", POST, "pass", ["warning duplicate-effect kill"]],
    ["a set", "title-with-history", { ...POST, expect: { model: "set" } }, "fail", ["error duplicate-effect kill"]],
    ["keys in memory", "forgets-repeats", POST, "fail", ["error duplicate-effect kill"]],
    ["a total", "knows-newest-only", POST, "fail", ["error duplicate-effect kill"]],
  ])("a retry beside %s", async ([, book, scenario, ...wanted], { project, expect }) => {
    const result = await project.run(planOf(ledger(book), ["kill"], { ...scenario, files }));
    expect([result.verdict, found(result)]).toEqual(wanted);
  });

  test("the killed call does not excuse a new one that is dropped", async ({ project, expect }) => {
    const result = await project.run(planOf(ledger("drops-after-kill"), ["kill"], POST));
    const trials = await project.items(result.run, "trials");
    expect(found(result)).toEqual(["error lost-write kill"]);
    expect(trials.find(({ variant }) => variant === "after-reply").verdict).toBe("fail");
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

describe.concurrent("a new process gets the setup calls that it needs, and no others", () => {
  const gift = { tool: "give", arguments: { text: "{{token}}" } };
  const repeatedIn = (project, run) =>
    new Set(
      storedTrials(project.root, run)
        .filter(({ label }) => label.fault)
        .flatMap(({ history }) => history.calls.filter(({ role, attempts }) => role === "setup" && attempts.length > 1))
        .map(({ n }) => n),
    );
  test.for([
    ["a login that only writes need", { LOGIN: "writes" }, [0]],
    ["a login that is itself a write", { LOGIN: "all", LOGIN_NOTED: "1" }, [0]],
    ["none", {}, []],
  ])("%s", async ([, env, repeated], { project, expect }) => {
    const scenario = { ...LOGGED_IN, setup: [...LOGGED_IN.setup, gift] };
    const result = await project.run(planOf(shop({ SHOP: "sqlite", ...env }), ["signal", "two-processes"], scenario));
    expect([result.verdict, result.reason, found(result)]).toEqual(["pass", undefined, []]);
    expect([...repeatedIn(project, result.run)]).toEqual(repeated);
  });

  // A journal may be only a log, so that is a warning, as it is with no setup.
  test.for([
    ["json", "error"],
    ["journal", "warning"],
  ])(
    "a setup call that writes does not hide a %s store that is loaded too late",
    async ([SHOP, level], { project, expect }) => {
      const result = await project.run(planOf(shop({ SHOP, BUG: "loads-late" }), [], { ...SELL, setup: [gift] }));
      expect(found(result)).toEqual([`${level} lost-write`]);
    },
  );

  test("a target that takes no call after a restart, whatever is repeated, is no pass", async ({ project, expect }) => {
    const result = await project.run(planOf(shop({ BUG: "never-reopens" }), ["signal"], { ...SELL, setup: [gift] }));
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("The shop is closed.") });
  });

  test("on real data none is repeated, and an observer that needs one proves no loss", async ({ project, expect }) => {
    const scenario = { ...LOGGED_IN, expect: { durable: true } };
    const result = await project.run(planOf(shop({ LOGIN: "all", DATA: project.root }), [], scenario));
    expect([result.verdict, found(result)]).toEqual(["inconclusive", ["warning lost-write"]]);
    expect(storedTrials(project.root, result.run)[0].history.calls[0].attempts).toHaveLength(1);
  });
});

test("a start that waits for ever for a lock is damage", async ({ project, expect }) => {
  project.waits = { lockMs: [20, 20] };
  const result = await project.run(planOf(shop({ BUG: "start-awaits-lock" }), ["kill"], SELL));
  expect(found(result)).toEqual(["error damaged-state kill"]);
  expect(result.findings.find(({ level }) => level === "error").observed).toMatch(/It does not, in two tries/);
});

test("of files that each hold the whole state, the newest is judged", async ({ project, expect }) => {
  const scenario = { ...SELL, observe: { ignore: ["saves"] } };
  const run = (env, faults) => project.run(planOf(shop({ SHOP: "snapshots", ...env }), faults, scenario));
  const sound = await run({}, ["lost-reply", "kill"]);
  expect([sound.verdict, found(sound)]).toEqual(["pass", []]);
  expect(found(await run({ BUG: "charges-again" }, ["lost-reply"]))).toEqual(["error duplicate-effect lost-reply"]);
});

test("a record that says that it was cut short is no error", async ({ project, expect }) => {
  project.waits = { settleMs: [20] };
  const result = await project.run(planOf(shop({ SHOP: "orders" }), ["kill"], SELL));
  expect(result.verdict).toBe("inconclusive");
  expect(found(result)).toContain("warning damaged-state kill");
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
