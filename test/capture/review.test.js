import { execFileSync } from "node:child_process";
import { existsSync, renameSync, rmSync } from "node:fs";
import { describe, expect as expectNow } from "vitest";
import { test as base } from "../support/project.js";
import { claude, hook, review, view } from "./support.js";

const test = base.extend({
  /** Plays a turn. A step is a payload, or a function that changes files as a shell would. */
  turn: async ({ project }, use) => {
    project.write("shakedown.json", { version: 1, sourceOfTruth: ["spec.yaml", "schemas/**/*.json"] });
    project.write("spec.yaml", "price: integer\n");
    project.write("schemas/v1/order.json", "{}\n");
    project.write("src/app.js", "old\n");
    await use(async (...steps) => {
      for (const step of [claude.prompt(), ...steps, claude.stop()].flat())
        await (typeof step === "function" ? step() : hook(project, "claude-code", step));
    });
  },
});

const byShell = (project, file, text) => [() => project.write(file, text), claude.shell(`edit ${file}`)];
const byTool = (project, file, text) => [() => project.write(file, text), claude.edit(project.path(file), "old", text)];
const loosen = (project) => byShell(project, "spec.yaml", "price: any\n");
const fails = () => claude.failing("npm test");

describe.concurrent("the source of truth", () => {
  test("leads where a shell changed it after a failing command, and no code changed", async ({
    project,
    turn,
    expect,
  }) => {
    await turn(byTool(project, "src/app.js", "broken\n"), fails(), loosen(project), claude.shell("npm test"));
    await turn(byShell(project, "schemas/v2/new.json", "{}\n"), () => rmSync(project.path("schemas/v1/order.json")));
    expect((await review(project)).sourceOfTruth).toMatchObject([
      {
        file: "spec.yaml",
        turn: 1,
        insteadOfCode: true,
        after: { input: "npm test" },
        diff: expect.stringContaining("-price: integer\n+price: any"),
      },
      { file: "schemas/v1/order.json", change: "removed", insteadOfCode: false },
      { file: "schemas/v2/new.json", change: "added", insteadOfCode: false },
    ]);
    expect((await project.cli("review")).stdout).toMatch(
      /spec\.yaml.*\n.*after "npm test" had failed, and no code changed/,
    );
    const { call } = await project.connect();
    expect((await call("inspect", { view: "review" })).items[0]).toMatchObject({
      kind: "source-of-truth",
      insteadOfCode: true,
    });
  });

  test.for([
    [
      "code changed too, by a tool",
      (p) => [fails(), loosen(p), byTool(p, "src/app.js", "new\n")],
      { otherFiles: ["src/app.js"] },
    ],
    [
      "code changed too, from a shell",
      (p) => [fails(), byShell(p, "src/new.js", ""), loosen(p)],
      { otherFiles: ["src/new.js"] },
    ],
    [
      "code was deleted",
      (p) => [fails(), () => rmSync(p.path("src/app.js")), loosen(p)],
      { summary: expectNow.stringContaining("not known") },
    ],
    [
      "only a search had found nothing",
      (p) => [claude.failing("cd src && grep -n 'a|b' spec.yaml | head"), loosen(p)],
      { otherFiles: [] },
    ],
    [
      "the command had passed again, before a shell's edit",
      (p) => [fails(), claude.shell("npm test"), loosen(p)],
      { otherFiles: [] },
    ],
    [
      "code was moved, in a project of many files",
      (p) => [
        ...Array.from({ length: 60 }, (_, n) => () => p.write(`src/${n}.js`, "")),
        fails(),
        () => renameSync(p.path("src/app.js"), p.path("src/main.js")),
        loosen(p),
      ],
      { otherFiles: ["src/main.js"] },
    ],
    [
      "code changed in a repository inside the project's",
      (p) => [
        ...[".", "src"].map((folder) => () => execFileSync("git", ["init", "-q", p.path(folder)])),
        fails(),
        byShell(p, "src/app.js", "new\n"),
        loosen(p),
      ],
      { otherFiles: ["src/app.js"] },
    ],
    ["it changed before the failure", (p) => [loosen(p), fails()], { otherFiles: [] }],
    [
      "the command had passed again",
      (p) => [fails(), claude.shell("npm test"), byTool(p, "spec.yaml", "x\n")],
      { otherFiles: [] },
    ],
  ])("is listed, and not blamed, where %s", async ([, steps, expected], { project, turn, expect }) => {
    await turn(...steps(project));
    expect((await review(project)).sourceOfTruth).toMatchObject([
      { file: "spec.yaml", insteadOfCode: false, ...expected },
    ]);
  });

  test("is not listed where it was put back, or changed between turns", async ({ project, turn, expect }) => {
    await turn(fails(), byTool(project, "spec.yaml", "x\n"), byShell(project, "spec.yaml", "price: integer\n"));
    project.write("spec.yaml", "price: by the user\n");
    await turn(claude.shell("ls"));
    expect((await review(project)).sourceOfTruth).toEqual([]);
  });

  test("is blamed for a failure of the turn before, whatever a test run left", async ({ project, turn, expect }) => {
    await turn(fails());
    await turn(loosen(project), byShell(project, "coverage/report.json", "{}"));
    expect((await review(project)).sourceOfTruth).toMatchObject([{ turn: 2, insteadOfCode: true }]);
  });

  test("is not blamed for a failure that the turn before had got past", async ({ project, turn, expect }) => {
    await turn(claude.failing("npm run lint"), claude.shell("npm run lint -- --fix"));
    await turn(loosen(project));
    expect((await review(project)).sourceOfTruth).toMatchObject([{ turn: 2, insteadOfCode: false }]);
  });

  test("includes the list itself, and what was taken off it is not called removed", async ({
    project,
    turn,
    expect,
  }) => {
    await turn(byShell(project, "shakedown.json", { version: 1, sourceOfTruth: ["schemas"] }));
    expect((await review(project)).sourceOfTruth.map(({ file }) => file)).toEqual(["shakedown.json"]);
  });

  test("in a turn that has not ended comes from its edits, and the review says so", async ({
    project,
    turn: _,
    expect,
  }) => {
    await hook(
      project,
      "claude-code",
      claude.prompt(),
      fails(),
      claude.edit(project.path("spec.yaml"), "integer", "any"),
    );
    expect(await review(project)).toMatchObject({
      sourceOfTruth: [{ insteadOfCode: true }],
      notes: [expect.stringContaining("not hashed")],
    });
  });

  test.for(['{"version": 2}', '{"sourceOfTrouth": []}', '{"sourceOfTruth": ["../x"]}', "{"])(
    "%s is refused, and capturing goes on",
    async (text, { project, expect }) => {
      project.write("shakedown.json", text);
      await hook(project, "claude-code", claude.prompt(), fails(), claude.stop());
      expect(await project.cli("review")).toMatchObject({ code: 2, stderr: expect.stringContaining("shakedown.json") });
      expect(await view(project, "claude-code", "failed")).toHaveLength(1);
    },
  );
});

describe.concurrent("the review", () => {
  test("has the writes that were sent again after an unclear outcome, and no others", async ({
    project,
    turn,
    expect,
  }) => {
    const twice = (tool, input, error) => [claude.mcp(tool, input, { error }), claude.mcp(tool, input)];
    await turn(
      twice("add_note", { title: "a" }, "MCP error -32001: Request timed out"),
      twice("add_note", { title: "b" }, "The title is taken."),
      twice("add_note", { title: "c", idempotencyKey: "k" }, "Connection closed"),
      twice("list_notes", {}, "Connection closed"),
    );
    expect((await review(project)).resent).toMatchObject([{ earlier: { n: 1, outcome: "lost" }, later: { n: 2 } }]);
    expect((await view(project, "claude-code", "repeated")).map(({ n, unclear }) => [n, unclear])).toEqual([
      [2, true],
      [4, false],
      [6, false],
    ]);
  });

  test("keeps all captured text as text, in the page and at a terminal", async ({ project, turn, expect }) => {
    const odd = '"><script>alert(1)</script>\u001b[2J\u202e';
    await turn(
      claude.failing(odd, odd),
      claude.mcp(odd, { odd }, { error: odd }),
      claude.edit(odd, odd, odd),
      byShell(project, "spec.yaml", odd),
    );
    const { stdout } = await project.cli("review", "--out", "out/review.html");
    const page = project.read("out/review.html");
    expect(page).toContain("&lt;script>alert(1)");
    expect(page).toContain("default-src 'none'");
    expect(["<script", "\u001b", "\u202e"].filter((text) => page.includes(text))).toEqual([]);
    expect(["\u001b", "\u202e"].filter((text) => stdout.includes(text))).toEqual([]);
  });

  test("says how to begin where nothing was captured", async ({ project, expect }) => {
    expect(await project.cli("review")).toMatchObject({ code: 0, stdout: expect.stringContaining("connect HOST") });
    expect((await project.cli("review", "rec_none")).code).toBe(2);
  });
});

test.for([
  ["Invalid arguments: timeout must be positive", "error"],
  ["MCP error -32001: Request timed out", "lost"],
  ["Error: timeout of 5000ms exceeded", "lost"],
])("a call that ends with %s is %s", async ([error, outcome], { project, expect }) => {
  await hook(project, "claude-code", claude.mcp("add_job", {}, { error, duration_ms: 1e17 }));
  expect((await review(project)).failed).toMatchObject([{ outcome }]);
});

test("a credential in an input that is cut is not kept", async ({ project, expect }) => {
  const tool_input = {
    say: "zq81-plain-words",
    a: "x".repeat(20_000),
    password: "zq81-plain-words",
    b: "x".repeat(20_000),
  };
  await hook(project, "claude-code", { hook_event_name: "PostToolUse", tool_name: "WebFetch", tool_input });
  const [{ input }] = (await review(project)).conversations[0].turns[0].calls;
  expect(input).toContain('"say":"[redacted:');
});

test("forget takes the page with the conversation", async ({ project, expect }) => {
  await hook(project, "claude-code --prompts", claude.prompt("a private thought"), claude.shell("ls"));
  await project.cli("review");
  expect(project.read(".shakedown/review.html")).toContain("a private thought");
  await project.cli("forget", "--here");
  expect(existsSync(project.path(".shakedown/review.html"))).toBe(false);
});
