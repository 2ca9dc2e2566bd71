// Our own surface: tool definitions, paging, sizes and bad input.
import { readFileSync } from "node:fs";
import { describe } from "vitest";
import { sqliteDriver } from "../dist/store/driver.js";
import { ADD, notes, planOf } from "./support/plans.js";
import { NO_LATE_WRITES, test } from "./support/project.js";

const bytes = (value) => Buffer.byteLength(JSON.stringify(value));

describe.concurrent("the MCP server", () => {
  test("its tools fit every host", async ({ project, expect }) => {
    const { client, tools } = await project.connect();
    expect(bytes({ tools })).toBeLessThan(20_000);
    expect(JSON.stringify(tools)).not.toMatch(/"\$ref"|"\$schema"|"anyOf"|"oneOf"|"null"|"additionalProperties":\{\}/);
    expect(JSON.stringify(tools)).not.toContain('"type":[');
    for (const { name, annotations, inputSchema, outputSchema } of tools) {
      expect(Object.keys(annotations).sort()).toEqual([
        "destructiveHint",
        "idempotentHint",
        "openWorldHint",
        "readOnlyHint",
      ]);
      expect(annotations.readOnlyHint).toBe(["plan", "inspect", "compare"].includes(name));
      // Given a zod 4 schema, the converter silently returns an empty one.
      for (const schema of [inputSchema, outputSchema])
        expect(Object.keys(schema.properties).length).toBeGreaterThan(0);
    }
    for (const name of ["plan", "approve", "run", "inspect", "regress", "verify"])
      expect(client.getInstructions()).toContain(`${name} {`);
  });

  test("a field that is listed with one type takes its other too", async ({ project, expect }) => {
    const { call } = await project.connect();
    const scenario = { ...ADD, expect: { fails: "No room", invariant: { command: ["check-notes"] } } };
    expect((await call("plan", planOf(notes(), [], scenario))).review).toContain("by running check-notes");
  });

  test("nested objects may come as JSON text", async ({ project, expect }) => {
    const { call } = await project.connect();
    const asText = {
      target: JSON.stringify(notes()),
      scenarios: [{ ...ADD, call: JSON.stringify(ADD.call) }],
      faults: '["race"]',
      seed: null,
    };
    expect((await call("plan", asText)).digest).toBe((await call("plan", planOf(notes(), ["race"]))).digest);
  });

  test("bad input is answered with the cause and the next step", async ({ project, expect }) => {
    const { call } = await project.connect();
    const scenario = (fields) => ({ target: notes(), scenarios: [{ ...ADD, ...fields }] });
    const refusals = [
      ["plan", { target: notes(), faults: ["rase"] }, /faults\[0\].*Did you mean race\?/],
      ["plan", { target: { comand: "node" } }, /Did you mean command\?/],
      ["plan", { target: notes(), limits: { timeoutMs: "soon" } }, /limits.timeoutMs: must be number/],
      ["plan", {}, /needs a "command", a "url" or a "server"/],
      ["plan", { file: "absent.json" }, /absent.json does not exist/],
      ["plan", { file: project.write("new.json", { version: 2, target: notes() }) }, /version 2.*Upgrade/],
      ["plan", { file: project.write("deep.json", `${"[".repeat(100_000)}${"]".repeat(100_000)}`) }, /64 levels/],
      ["plan", { file: project.write("big.json", " ".repeat(9 * 1024 * 1024)) }, /limit is 8 MiB/],
      ["plan", scenario({ files: { "../out": "" } }), /leaves \{\{dir\}\}/],
      ["plan", scenario({ observe: { files: "/etc" } }), /leaves \{\{dir\}\}/],
      [
        "plan",
        scenario({ call: { tool: "x", arguments: { a: "{{tokn}}" } } }),
        /\{\{tokn\}\} has no value here.*\{\{token\}\}/,
      ],
      ["plan", scenario({ call: { tool: "x", arguments: { a: "{{setup.0.token}}" } } }), /has no value here/],
      ["approve", { digest: "a".repeat(64) }, /Call plan first/],
      ["run", { digest: "abc" }, /64 hex digits/],
      ["inspect", { id: "r_nothing" }, /no "r_nothing".*lists the runs/],
      ["inspect", { cursor: "nonsense" }, /not one that inspect gave/],
      ["inspect", { view: "run" }, /Did you mean runs\?/],
      ["stop", { run: "r_nothing" }, /no "r_nothing"/],
      ["regress", { finding: "f_nothing" }, /no "f_nothing"/],
      ["verify", { file: project.write("plan.json", { target: notes() }) }, /a plan, not a regression/],
      ["plan", { file: "server.js" }, /a program, not a plan/],
      ["verify", { file: "f_12345678" }, /is a finding.*regress/],
      ["plann", {}, /Did you mean plan\?/],
    ];
    for (const [tool, input, message] of refusals) await expect(call(tool, input)).rejects.toThrow(message);
  });

  test("a run reports its progress, inspect shows a finding's frames, and compare what a fix ended", async ({
    project,
    expect,
  }) => {
    project.waits = NO_LATE_WRITES;
    const { call, run } = await project.connect();
    const { digest } = await call("plan", planOf(notes({ STORE: "racy" }), ["race"]));
    await call("approve", { digest });
    const progress = [];
    const broken = await call(
      "run",
      { digest, waitMs: 160_000 },
      { onprogress: (step) => progress.push(step.progress) },
    );
    expect(progress[0]).toBe(0);
    expect(progress).toEqual([...new Set(progress)].sort((a, b) => a - b));
    const { id } = broken.findings.find(({ check }) => check === "lost-write");
    const { items } = await call("inspect", { id, limit: 100 });
    expect(items.filter(({ kind }) => kind === "sent")).toHaveLength(8);

    const fixed = await run(planOf(notes(), ["race"]));
    expect((await call("compare", { a: broken.run, b: fixed.run })).gone).toContainEqual(
      expect.objectContaining({ id }),
    );
  });

  test("replies stay small, and paging reaches everything without running anything", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const { raw, call } = await project.connect();
    const target = notes({
      STORE: "racy",
      LOG: project.path("log"),
      BUG: "noisy-call,stray-reply,second-reply,empty-schema,bad-output",
    });
    const scenarios = [1, 2, 3, 4].map((n) => ({
      ...ADD,
      name: `add ${n}`,
      call: { tool: "add_note", arguments: { text: `{{token}} \u202e${"x".repeat(3000)}` } },
    }));
    const { digest } = await call("plan", { target, scenarios, faults: ["race"] });
    await call("approve", { digest });
    const reply = await raw("run", { digest, waitMs: 160_000 });
    expect(bytes(reply)).toBeLessThan(8000);
    expect(reply.structuredContent.cut).toContain("findings");
    const log = project.read("log");

    const all = async (input, most) => {
      const items = [];
      for (let cursor, more = true; more; more = cursor !== undefined) {
        const page = await raw("inspect", { ...input, cursor });
        expect(bytes(page)).toBeLessThan(most);
        expect(JSON.stringify(page)).not.toContain("\u202e");
        items.push(...page.structuredContent.items);
        cursor = page.structuredContent.nextCursor;
        if (cursor) expect(page.content[0].text).toContain(cursor);
      }
      return items;
    };
    const { run, errors, trials } = reply.structuredContent;
    expect(await all({ id: run, view: "findings" }, 8000)).toHaveLength(errors);
    const listed = await all({ id: run }, 8000);
    expect(new Set(listed.map(({ id }) => id)).size).toBe(trials.fail + trials.pass);
    const { id } = listed.at(-1);
    const events = await all({ id }, 8000);
    expect(events.map((event) => event.id)).toEqual(events.map((_, index) => `${id}.${index + 1}`));
    expect(await all({ id, limit: 1000 }, 32_000)).toEqual(events);
    const pieces = await all({ id: events.find(({ cut }) => cut).id }, 8000);
    expect(JSON.parse(pieces.map(({ text }) => text).join("")).message.params.arguments.text).toHaveLength(3017);

    const { nextCursor } = await call("inspect", { id, limit: 1 });
    await expect(call("inspect", { id: run, cursor: nextCursor })).rejects.toThrow(/belongs to/);
    expect(project.read("log")).toBe(log);
  });
});

describe.concurrent("the store", () => {
  const FILE = ".shakedown/evidence.db";
  const change = (project, sql) => new (sqliteDriver())(project.path(FILE)).exec(sql).close();

  test("it ignores itself in git, and shows when it was altered", async ({ project, expect }) => {
    const { run } = await project.run(planOf(notes(), []));
    expect(project.read(".shakedown/.gitignore")).toBe("*\n");
    const [{ id }] = await project.items(run, "trials");
    expect((await project.cli("inspect", id, "--json")).json.altered).toBeUndefined();
    change(project, "UPDATE events SET body = '{}' WHERE seq = 3");
    expect((await project.cli("inspect", id, "--json")).json.altered).toBe(3);
  });

  test.for([
    ["newer", (project) => change(project, "PRAGMA user_version = 99"), /newer Shakedown/],
    ["another program's", (project) => change(project, "CREATE TABLE mine (x)"), /another program/],
    ["damaged", (project) => project.write(FILE, "not a database".repeat(100)), /damaged/],
  ])("one that is %s is refused, untouched", async ([, spoil, message], { project, expect }) => {
    project.write(FILE, "");
    spoil(project);
    const before = readFileSync(project.path(FILE));
    expect(await project.run(planOf(notes(), []))).toMatchObject({ code: 2, error: expect.stringMatching(message) });
    expect(readFileSync(project.path(FILE))).toEqual(before);
  });
});
