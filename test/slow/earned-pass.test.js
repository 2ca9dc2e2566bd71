// Servers that answer every call with "Done." and get their data wrong. Each has a sound twin, which must pass.
import { describe } from "vitest";
import { BROKEN_BOOKS } from "../support/broken-books.js";
import { found, ledger, POST, POST_BY_FILES, planOf } from "../support/plans.js";
import { NO_LATE_WRITES, test } from "../support/project.js";

const PASS = { code: 0, verdict: "pass" };

describe.concurrent("wrong data is found, and the twin passes", () => {
  test.for(BROKEN_BOOKS)("$name", async ({ finding, ...plans }, { project, expect }) => {
    const sound = await project.run(plans.twin);
    expect(found(sound)).toEqual([]);
    expect(sound).toMatchObject(PASS);

    project.waits = NO_LATE_WRITES;
    const broken = await project.run(plans.broken);
    expect(found(broken)).toEqual([finding]);
    expect(broken.code).toBe(finding.startsWith("error") ? 1 : 0);
  });

  test("a read-only tool that changes a binary file", async ({ project, expect }) => {
    const run = (book) =>
      project.run(planOf(ledger(book, { READ_ONLY: "yes" }), ["race", "lost-reply"], POST_BY_FILES));
    const broken = await run("repeating-opaque");
    expect(broken.findings.map(({ check }) => check)).toContain("false-annotation");
    expect(broken.tools[0].seen).toMatchObject({ readOnly: "no", parallelSafe: "not tested" });
    const sound = await run("no-op");
    expect(found(sound)).toEqual([]);
    expect(sound).toMatchObject(PASS);
  });

  test("a reply given as text and as structuredContent counts once", async ({ project, expect }) => {
    const run = (book) => project.run(planOf(ledger(book, { STRUCTURED: "yes" }), ["lost-reply"], POST));
    const sound = await run("one-record");
    expect(found(sound)).toEqual([]);
    expect(sound).toMatchObject({ ...PASS, states: [{ models: [{ model: "set" }] }] });
    expect(found(await run("repeating"))).toEqual(["error duplicate-effect lost-reply"]);
  });
});

describe.concurrent("what was there before the call", () => {
  const REMOVAL = {
    ...POST,
    setup: Array(3).fill({ tool: "post", arguments: { text: "{{token}}", amount: 7 } }),
    call: { tool: "remove", arguments: { text: "{{setup.1.token}}" } },
  };
  const SEEDED = { "book.json": JSON.stringify({ entries: [{ text: "rent", amount: 9, memo: "paid by cheque" }] }) };

  test.for([
    ["a delete takes a neighbour", "remove-takes-rest", REMOVAL],
    ["a write drops a field of another record", "post-drops-others", { ...POST, files: SEEDED }],
  ])("is missed where %s", async ([, book, scenario], { project, expect }) => {
    const run = (one) => project.run(planOf(ledger(one), [], scenario));
    expect(found(await run("plain"))).toEqual([]);
    expect(found(await run(book))).toEqual(["warning collateral-change"]);
  });

  const TITLED = JSON.stringify({ title: "Old Accounts", slug: "old-accounts", note: "paid by cheque", entries: [] });

  test.for([
    ["title-clears-note", '"note" was "paid by cheque"'],
    ["title-sets-note", 'both "Old Accounts" and "paid by cheque"'],
  ])("is missed in the plan's files under %s", async ([book, words], { project, expect }) => {
    const run = (one) => project.run(planOf(ledger(one), [], { ...POST, files: { "book.json": TITLED } }));
    expect(found(await run("title"))).toEqual([]);
    expect((await run(book)).findings).toMatchObject([
      { check: "collateral-change", observed: expect.stringContaining(words) },
    ]);
  });

  test("is missed where a create takes the number of a record from setup", async ({ project, expect }) => {
    const posts = ["rent", "coal", "wages"].map((text) => ({ tool: "post", arguments: { text, amount: 7 } }));
    const setup = [...posts, { tool: "remove", arguments: { text: "rent" } }];
    const run = (book, scenario) => project.run(planOf(ledger(book), [], { ...POST, setup, ...scenario }));
    expect(await run("numbered")).toMatchObject({ ...PASS, findings: [] });
    expect(await run("newest-only")).toMatchObject({ ...PASS, findings: [] });
    expect(await run("numbered-by-count")).toMatchObject({
      verdict: "inconclusive",
      findings: [{ check: "lost-write", level: "warning", observed: expect.stringContaining('"wages"') }],
    });
    expect(await run("numbered-by-count", { expect: { model: "register" } })).toMatchObject(PASS);
    const inSlots = [6, 7].map((amount) => ({ tool: "post", arguments: { text: "{{token}}", amount } }));
    expect(await run("slots", { setup: inSlots })).toMatchObject({ ...PASS, findings: [] });
  });
});

describe.concurrent("what was not put to the test does not pass, and the twin does", () => {
  test("a lost reply with no retry", async ({ project, expect }) => {
    const run = (book, retries) => project.run(planOf(ledger(book), ["lost-reply"], POST, { limits: { retries } }));
    expect(await run("repeating", 0)).toMatchObject({
      code: 3,
      reason: expect.stringContaining("limits.retries"),
      tools: [{ seen: { retrySafe: "not tested" } }],
    });
    expect(await run("plain", 1)).toMatchObject({ ...PASS, tools: [{ seen: { retrySafe: "yes" } }] });
  });

  test("a race that the server refuses", async ({ project, expect }) => {
    const run = (book) => project.run(planOf(ledger(book), ["race"], POST));
    const refusing = await run("one-at-a-time");
    expect(found(refusing)).toEqual(["warning refuses-overlap race"]);
    expect(refusing).toMatchObject({ code: 3, tools: [{ seen: { parallelSafe: "no" } }] });
    expect(await run("plain")).toMatchObject({ ...PASS, tools: [{ seen: { parallelSafe: "yes" } }] });
  });

  test("faults after which the state cannot be read", async ({ project, expect }) => {
    const run = (scenario) => project.run(planOf(ledger("opaque"), ["signal", "cancel", "pipes-close"], scenario));
    expect(await run(POST_BY_FILES)).toMatchObject({
      code: 3,
      reason: expect.stringMatching(/book\.bin.*cannot be decoded.*Add an "observe"/),
    });
    expect(await run(POST)).toMatchObject(PASS);
  });

  test.for(["never-saves", "never-loads"])("a kill of a server that %s", async (book, { project, expect }) => {
    const run = (one) => project.run(planOf(ledger(one), ["kill"], POST));
    expect(await run("write-through")).toMatchObject({ ...PASS, tools: [{ seen: { survivesKill: "yes" } }] });
    project.waits = NO_LATE_WRITES;
    const forgetful = await run(book);
    expect(found(forgetful)).toEqual(["warning lost-write"]);
    expect(forgetful).toMatchObject({ code: 3, tools: [{ seen: { survivesKill: "not tested" } }] });
  });

  test("a second process whose start times out is not skipped, as one that refuses is", async ({ project, expect }) => {
    const run = async (book, limits) => {
      const result = await project.run(planOf(ledger(book), ["two-processes", "lost-reply"], POST, { limits }));
      const trials = (await project.items(result.run, "trials")).filter(({ fault }) => fault === "two-processes");
      return [result.verdict, ...new Set(trials.map(({ verdict }) => verdict))];
    };
    expect(await run("second-waits", { startMs: 3000 })).toEqual(["inconclusive", "inconclusive"]);
    expect(await run("second-exits")).toEqual(["pass", "skipped"]);
  });
});

describe.concurrent("bookkeeping beside the data is no error, and harm to the data still is", () => {
  const errors = (result) => found(result).filter((finding) => finding.startsWith("error"));

  test("a draft that a kill leaves behind", async ({ project, expect }) => {
    const run = (book) => project.run(planOf(ledger(book), ["kill"], POST_BY_FILES));
    expect(await run("draft")).toMatchObject(PASS);
    expect(errors(await run("unlinks-first"))).toEqual(["error lost-write kill"]);
  });

  test("a trail of requests", async ({ project, expect }) => {
    const run = (book) => project.run(planOf(ledger(book), ["lost-reply"], POST_BY_FILES));
    expect(await run("trail")).toMatchObject(PASS);
    expect(errors(await run("repeating-trail"))).toEqual(["error duplicate-effect lost-reply"]);
  });

  test.for([
    ["trail", "trail.jsonl:asked", POST_BY_FILES],
    ["revision", "revision", POST],
  ])("observe.ignore settles the warning about a %s", async ([book, part, scenario], { project, expect }) => {
    const run = (observe) => project.run(planOf(ledger(book), ["lost-reply"], { ...scenario, observe }));
    const unclear = await run(scenario.observe);
    expect(found(unclear)).toEqual(["warning duplicate-effect lost-reply"]);
    expect(unclear.findings.find(({ check }) => check === "duplicate-effect")).toMatchObject({
      fingerprint: expect.stringMatching(/\.unclear$/),
      fix: expect.stringContaining(`"${part}"`),
    });
    expect(unclear).toMatchObject({ ...PASS, tools: [{ seen: { retrySafe: "not tested" } }] });

    const settled = await run({ ...scenario.observe, ignore: [part] });
    expect(found(settled)).toEqual([]);
    expect(settled).toMatchObject({
      ...PASS,
      tools: [{ seen: { retrySafe: "yes" } }],
      states: [{ ignored: [{ part, reason: "The plan ignores it." }] }],
    });
  });
});
