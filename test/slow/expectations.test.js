// What a plan can say is right, beyond what the controls show.
import { describe } from "vitest";
import { changingLedger, entries, found, ledger, POST, planOf } from "../support/plans.js";
import { NO_LATE_WRITES, test } from "../support/project.js";

const CLEAN = { code: 0, verdict: "pass", found: [] };
const outcome = (result) => ({ ...result, found: found(result) });
const expecting = (book, faults, expect, scenario = POST) => planOf(ledger(book), faults, { ...scenario, expect });
const causeOf = ({ findings }, check) =>
  findings
    .find((finding) => finding.check === check)
    ?.fingerprint.split(":")
    .at(-1);

describe.concurrent("expect.invariant", () => {
  const BALANCED = "balance = $sum([0, entries.amount])";
  const script = `const book = fs.existsSync(process.argv[1]) && JSON.parse(fs.readFileSync(process.argv[1]));
    process.exit(book && book.balance !== book.entries.reduce((sum, one) => sum + one.amount, 0) ? 1 : 0)`;

  describe.for([
    ["in JSONata", BALANCED],
    ["as a command", { command: [process.execPath, "-e", script, "{{dir}}/book.json"] }],
  ])("%s", ([, invariant]) => {
    test("holds for a sound server, and is broken under a fault", async ({ project, expect }) => {
      expect(outcome(await project.run(expecting("balance", ["race"], { invariant })))).toMatchObject(CLEAN);
      project.waits = NO_LATE_WRITES;
      const result = await project.run(expecting("racy-balance", ["race"], { invariant }));
      expect(found(result)).toContain("error expectation race");
      expect([result.code, causeOf(result, "expectation")]).toEqual([1, "invariant"]);
    });

    test("is broken in a control", async ({ project, expect }) => {
      const result = await project.run(expecting("balance-drifts", [], { invariant }));
      expect(outcome(result)).toMatchObject({ code: 1, found: ["error expectation"] });
      expect(causeOf(result, "expectation")).toBe("invariant");
    });
  });

  test("one that cannot be parsed is refused before anything starts", async ({ project, expect }) => {
    const target = ledger("balance", { LOG: project.path("log") });
    expect(await project.run(planOf(target, [], { ...POST, expect: { invariant: "balance = (" } }))).toEqual({
      code: 2,
      error: expect.stringContaining("invariant"),
    });
    expect(project.read("log")).toBe("");
  });

  test.for([
    ["the sum of nothing", "balance = $sum(entries.amount)"],
    ["a command", { command: [process.execPath, "-e", "process.exit(1)"] }],
  ])("one that is false before any call is the plan's mistake: %s", async ([, invariant], { project, expect }) => {
    const target = ledger("balance", { LOG: project.path("log") });
    expect(outcome(await project.run(planOf(target, ["race"], { ...POST, expect: { invariant } })))).toMatchObject({
      code: 3,
      reason: expect.stringMatching(/invariant.*before/),
      found: [],
    });
    expect(entries(project.read("log")).filter(({ line }) => line.includes('"name":"post"'))).toEqual([]);
  });
});

describe.concurrent("expect.fails", () => {
  test("an error is the right reply, and must hold the text", async ({ project, expect }) => {
    const run = async (book, fails) => outcome(await project.run(expecting(book, [], { fails })));
    expect(await run("refuses-overdraft", "Insufficient")).toMatchObject(CLEAN);
    expect(await run("refuses-overdraft", "No such account")).toMatchObject({ code: 1, found: ["error expectation"] });
    expect(await run("not-found", "404")).toMatchObject(CLEAN);
    expect(await run("plain", true)).toMatchObject({ code: 1, found: ["error expectation"] });
  });

  test("verifies a fix that turns a hang into a clean error", async ({ project, expect }) => {
    const { target, become } = changingLedger(project);
    become("hangs-on-overdraft");
    const { findings } = await project.run(planOf(target, [], POST, { limits: { timeoutMs: 2000 } }));
    const { json: made } = await project.cli("regress", findings.find(({ check }) => check === "hang").id, "--json");
    expect(made.verdict).toBe("reproduced");
    const verify = async (book) => become(book) && (await project.cli("verify", made.file, "--yes", "--json")).json;
    expect(await verify("refuses-overdraft")).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining("expect.fails"),
    });

    const regression = JSON.parse(project.read(made.file));
    project.write(made.file, { ...regression, scenario: { ...regression.scenario, expect: { fails: true } } });
    expect((await verify("refuses-overdraft")).verdict).toBe("not-reproduced");
    expect((await verify("hangs-on-overdraft")).verdict).toBe("reproduced");
  });
});

describe.concurrent("the state", () => {
  test("stateLacks finds what a delete leaves", async ({ project, expect }) => {
    const removal = {
      setup: [{ tool: "post", arguments: { text: "old rent", amount: 7 } }],
      call: { tool: "remove", arguments: { text: "old rent" } },
      observe: POST.observe,
    };
    const run = (book) => project.run(expecting(book, [], { stateLacks: "old rent" }, removal));
    expect(outcome(await run("plain"))).toMatchObject(CLEAN);
    const broken = await run("remove-hides");
    expect(outcome(broken)).toMatchObject({ code: 1, found: ["error expectation"] });
    expect(causeOf(broken, "expectation")).toBe("stateLacks");
  });

  test("durable makes a server that stores nothing an error, or silences the warning", async ({ project, expect }) => {
    const run = async (book, durable) => outcome(await project.run(expecting(book, [], { durable })));
    expect(await run("write-through", true)).toMatchObject({ ...CLEAN, states: [{ durable: true }] });
    project.waits = NO_LATE_WRITES;
    expect(await run("never-saves", true)).toMatchObject({ code: 1, found: ["error lost-write"] });
    expect(await run("never-saves", undefined)).toMatchObject({ code: 0, found: ["warning lost-write"] });
    expect(await run("never-saves", false)).toMatchObject(CLEAN);
  });

  test("model overrides what the controls suggest", async ({ project, expect }) => {
    const run = async (book, model) => outcome(await project.run(expecting(book, ["race"], { model })));
    const inferred = await run("newest-only", undefined);
    expect(inferred).toMatchObject({ ...CLEAN, tools: [{ seen: { parallelSafe: "not tested" } }] });
    expect(inferred.states[0].models.map(({ model }) => model)).toEqual(["register"]);
    expect(await run("newest-only", "set")).toMatchObject({ code: 1, found: ["error lost-write"] });
    expect(await run("plain", "set")).toMatchObject({ ...CLEAN, states: [{ models: [{ model: "set" }] }] });
  });

  test("a regression keeps the model, so keeping less, or refusing, is no fix", async ({ project, expect }) => {
    const { target, become } = changingLedger(project);
    become("stale-flush");
    const { findings } = await project.run(planOf(target, ["race"], POST));
    const lost = findings.find(({ check }) => check === "lost-write");
    const { json: made } = await project.cli("regress", lost.id, "--json");
    expect(made.verdict).toBe("reproduced");
    const verify = async (book) => become(book) && (await project.cli("verify", made.file, "--json")).json.verdict;
    for (const book of ["newest-only", "counts-only", "one-at-a-time"])
      expect(["reproduced", "inconclusive"], book).toContain(await verify(book));
    expect(await verify("write-through")).toBe("not-reproduced");
  });
});
