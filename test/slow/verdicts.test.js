// Never pass what was not tested.
import { describe } from "vitest";
import { Peer } from "../../dist/src/engine/protocol/peer.js";
import { Redactor } from "../../dist/src/engine/secrets/redactor.js";
import { ADD, fixture, found, ledger, notes, POST_BY_FILES, planOf } from "../support/plans.js";
import { launch, NO_LATE_WRITES, test } from "../support/project.js";

const script = (code) => ({ command: process.execPath, args: ["-e", code] });
const observing = (observe) => ({ ...ADD, observe });

describe.concurrent("inconclusive, with the cause", () => {
  test.for([
    [
      "a target that exits",
      { target: script("console.error('no database'); process.exit(4)") },
      /exited with code 4.*no database/,
    ],
    ["a missing command", { target: { command: "no-such-program" } }, /no-such-program.* was not found/],
    ["a missing cwd", { target: { ...notes(), cwd: "nowhere" } }, /is not a folder/],
    [
      "a mute target",
      { target: script("setInterval(() => {}, 1000)"), limits: { startMs: 300 } },
      /no answer in 300 ms/,
    ],
    [
      "an unknown tool",
      planOf(notes(), ["race"], { call: { tool: "add_notes" } }),
      /no tool add_notes\. Did you mean add_note\?/,
    ],
    [
      "a failing call",
      planOf(notes(), ["race"], { call: { tool: "add_note" } }),
      /plain call failed.*must be a string/,
    ],
    ["a failing setup", planOf(notes(), ["race"], { ...ADD, setup: [{ tool: "add_note" }] }), /Setup call 0/],
    [
      "a binary store and no observer",
      planOf(ledger("opaque"), ["lost-reply", "kill"], POST_BY_FILES),
      /Add an "observe"/,
    ],
    ["a blind observer", planOf(notes(), ["race"], observing({ tool: "peek" })), /shows no change/],
    [
      "a failing observer",
      planOf(notes(), ["race"], observing({ command: [process.execPath, "-e", "process.exit(9)"] })),
      /observer fails.*exit 9/,
    ],
    [
      "an endless line",
      { target: script("const b = Buffer.alloc(1 << 20, 97); (function go() { process.stdout.write(b, go); })()") },
      /limit of 32 MiB/,
    ],
    [
      "a flood of messages",
      {
        target: script(
          `const b = '{"jsonrpc":"2.0","method":"x"}\\n'.repeat(999); (function go() { process.stdout.write(b, go); })()`,
        ),
        faults: [],
      },
      /flooded/,
    ],
  ])("%s", async ([, plan, reason], { project, expect }) => {
    const result = await project.run(plan);
    expect(result).toMatchObject({
      code: 3,
      verdict: "inconclusive",
      reason: expect.stringMatching(reason),
      findings: [],
    });
    expect(project.leftovers()).toEqual([]);
  });

  test("an expectation that fails only in series is not dropped", async ({ project, expect }) => {
    const result = await project.run(
      planOf(notes({ STORE: "first-only" }), ["race"], { ...ADD, expect: { stateContains: "{{token}}" } }),
    );
    expect(found(result)).toContain("error expectation");
  });

  test("the time for which a fault holds a request back is no hang", async ({ expect }) => {
    const peer = new Peer({ record: () => 0, abort: () => {}, redactor: new Redactor(), timeoutMs: 1 });
    const [held, free] = [peer.request("ping"), new Peer({ record: () => 0, timeoutMs: 5 }).request("ping")];
    await peer.whileHeld(async () => {
      expect(await free.answer).toEqual({ kind: "none", why: "timeout" });
      peer.message({ jsonrpc: "2.0", id: held.id, result: {} });
    });
    expect((await held.answer).kind).toBe("result");
  });

  test("a plan that only claims to be isolated stops before any fault", async ({ project, expect }) => {
    const result = await project.run(planOf(notes({ STORE: "elsewhere", ELSEWHERE: project.path("real.json") })));
    expect(result).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining("not isolated"),
      trials: { pass: 0 },
    });
    expect(JSON.parse(project.read("real.json"))).toHaveLength(1);
  });

  test("a run in which every fault was skipped says so first", async ({ project, expect }) => {
    expect(await project.run(planOf(notes(), ["unanswered-request"]))).toMatchObject({
      code: 3,
      verdict: "inconclusive",
      reason: expect.stringContaining("No fault was tested"),
    });
  });

  test("a fault with nothing to act on is skipped, and listed", async ({ project, expect }) => {
    const result = await project.run(planOf(notes({ STORE: "memory" }), ["kill", "bad-headers", "race"]));
    expect(result).toMatchObject({ verdict: "pass", trials: { skipped: 4 } });
    expect(result.notTested.map(({ what }) => what)).toEqual(["kill on add", "bad-headers", "3 of 4 tools"]);
    expect(result.tools).toEqual([
      {
        tool: "add_note",
        claims: { readOnly: false, idempotent: true },
        seen: {
          readOnly: "no",
          idempotent: "yes",
          retrySafe: "not tested",
          parallelSafe: "yes",
          survivesKill: "not tested",
        },
      },
    ]);
  });
});

describe.concurrent("every kind of observer sees a lost write, and no loss in the twin", () => {
  const command = (script, ...args) => ({ command: ["sh", "-c", script, "{{dir}}/notes.json", ...args] });
  test.for([
    ["a resource", { resource: "notes://all" }],
    ["a file", { files: "notes.json" }],
    ["a command", command('[ ! -e "$0" ] || cat "$0"')],
    [
      "a search that repeats its query",
      command('grep -qs "$1" "$0" && echo "Found $1" || echo "No results for $1"', "{{token}}"),
    ],
  ])("%s", async ([, observe], { project, expect }) => {
    expect((await project.run(planOf(notes(), ["race"], observing(observe)))).verdict).toBe("pass");
    project.waits = NO_LATE_WRITES;
    expect(found(await project.run(planOf(notes({ STORE: "racy" }), ["race"], observing(observe))))).toEqual([
      "error lost-write race",
    ]);
  });
});

describe.concurrent("findings over time", () => {
  test("a survey needs no plan and calls no tool", async ({ project, expect }) => {
    const { code, stdout } = await project.cli(
      "run",
      "--yes",
      "--env",
      `LOG=${project.path("log")}`,
      "--",
      process.execPath,
      fixture("notes.mjs"),
    );
    expect({ code, stdout }).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^PASS.*4 of 4 tools.*--view scenarios/s),
    });
    expect(stdout).toMatch(/called no tool/);
    expect(project.read("log")).not.toContain("tools/call");
  });

  test("repeats give a rate, and a flaky finding is called flaky", async ({ project, expect }) => {
    project.write("data/notes.json", []);
    const target = notes({ DATA: project.path("data"), BUG: "flaky-crash", COUNTER: project.path("count") });
    const { findings } = await project.run(planOf(target, [], ADD, { limits: { repeat: 10 } }));
    expect(findings).toMatchObject([{ check: "crash", rate: "3 of 10", flaky: true }]);
  });

  test("an accepted finding stays visible and fails nothing; once fixed, it is pointed out", async ({
    project,
    expect,
  }) => {
    const racy = planOf(notes({ STORE: "racy" }), ["race"]);
    const [{ fingerprint }] = (await project.run(racy)).findings;
    project.write("shakedown.accepted.json", {
      version: 1,
      accepted: [{ fingerprint, reason: "One client at a time." }],
    });
    expect(await project.run(racy)).toMatchObject({
      code: 0,
      verdict: "pass",
      gone: [],
      findings: [{ fingerprint, accepted: "One client at a time." }],
    });
    expect((await project.run(planOf(notes(), ["lost-reply"]))).gone).toEqual([]);
    expect((await project.run(planOf(notes(), ["race"]))).gone).toEqual([fingerprint]);
  });

  test("only a fix is not-reproduced", async ({ project, expect }) => {
    const become = (env) =>
      project.write(
        "server.mjs",
        `Object.assign(process.env, ${JSON.stringify(env)}); await import(${JSON.stringify(fixture("notes.mjs"))});`,
      );
    become({ STORE: "duplicating" });
    const [finding] = (await project.run(planOf({ ...notes(), args: ["server.mjs"] }, ["lost-reply"]))).findings;
    expect((await project.cli("regress", finding.id, "--out", "../outside")).code).toBe(2);
    const made = await project.cli("regress", finding.id, "--runner", "node:test", "--json");
    expect(made).toMatchObject({ code: 0, json: { verdict: "reproduced" } });
    const verify = async (env) => become(env) && (await project.cli("verify", made.json.file)).code;
    expect(await verify({ STORE: "duplicating", IDEMPOTENT: "no" })).toBe(1);
    expect(await verify({ RENAMED: "save_note" })).toBe(3);
    expect(await verify({ BUG: "crash-on-cancel" })).toBe(3);
    expect(await verify({ STORE: "failing-late" })).toBe(3);
    expect(await verify({})).toBe(0);
    project.installShakedown();
    expect(
      (await launch(process.execPath, ["--test", made.json.test], { cwd: project.root, env: project.env }).ended).code,
    ).toBe(0);
  });
});
