import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { describe } from "vitest";
import { claudeCode } from "../../dist/src/engine/capture/hosts/claude-code.js";
import { launch, ROOT, test } from "../support/project.js";
import { claude, conversations, NOTES } from "./support.js";

const FILES = {
  "claude-code": ".claude/settings.json",
  cursor: ".cursor/hooks.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
};
const SETTINGS = FILES["claude-code"];
const OWN =
  '{\n\t// mine\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]},\n\t"model": "x",\n}\n';

describe.concurrent("connect", () => {
  test.for(Object.entries(FILES))("%s: shows, writes once, and undoes", async ([host, file], { project, expect }) => {
    const shown = (await project.cli("connect", host, "--json")).json;
    expect(existsSync(project.path(file))).toBe(false);
    expect((await project.cli("connect", host, "--write", "--json")).json).toMatchObject({
      changed: true,
      connected: true,
    });
    expect(JSON.parse(project.read(file))).toEqual({ version: host === "cursor" ? 1 : undefined, hooks: shown.hooks });
    expect((await project.cli("connect", host, "--write", "--json")).json.changed).toBe(false);
    expect((await project.cli("status", "--json")).json.connected).toEqual([{ host, file, prompts: false }]);
    expect((await project.cli("connect", host, "--undo")).code).toBe(0);
    expect(existsSync(project.path(file))).toBe(false);
    expect((await project.cli("connect", host, "--undo")).code).toBe(2);
  });

  test("gives each host its own unit of time, and Cursor no hook that can block", async ({ project, expect }) => {
    const hooksOf = async (host) => (await project.cli("connect", host, "--json")).json.hooks;
    expect((await hooksOf("gemini")).AfterTool[0].hooks[0].timeout).toBe(
      1000 * (await hooksOf("codex")).Stop[0].hooks[0].timeout,
    );
    expect(Object.keys(await hooksOf("cursor")).filter((event) => /^(before|pre)/.test(event))).toEqual([]);
    expect((await project.cli("connect", "codex", "--write")).stdout).toContain("/hooks");
  });

  test.for([
    ["comments and tabs", Buffer.from(OWN)],
    ["a byte-order mark and CRLF", Buffer.from(`\uFEFF${OWN.replaceAll("\n", "\r\n")}`)],
    ["UTF-16", Buffer.from(`\uFEFF${OWN}`, "utf16le")],
    ["one line", Buffer.from('{"hooks":{"Stop":[]},"model":"x"}')],
    ["nothing", Buffer.from("")],
  ])("a file with %s keeps its own, and is given back byte for byte", async ([, bytes], { project, expect }) => {
    project.write(SETTINGS, bytes);
    const { backup } = (await project.cli("connect", "claude-code", "--write", "--json")).json;
    expect(readFileSync(backup)).toEqual(bytes);
    await project.cli("connect", "claude-code", "--write", "--prompts");
    expect((await project.cli("status", "--json")).json.connected).toMatchObject([{ prompts: true }]);
    await project.cli("connect", "claude-code", "--undo");
    expect(readFileSync(project.path(SETTINGS))).toEqual(bytes);
  });

  test("undo keeps what the user has added since, also inside our group", async ({ project, expect }) => {
    project.write(SETTINGS, OWN);
    await project.cli("connect", "claude-code", "--write");
    expect(project.read(SETTINGS)).toContain("// mine");
    expect(parse(project.read(SETTINGS)).hooks.Stop).toHaveLength(2);
    const edited = project
      .read(SETTINGS)
      .replace(/("PostToolUse":.*?"hooks": \[)/s, '$1{"type": "command", "command": "lint"},');
    project.write(SETTINGS, edited);
    await project.cli("connect", "claude-code", "--undo");
    const PostToolUse = [{ matcher: "*", hooks: [{ type: "command", command: "lint" }] }];
    expect(parse(project.read(SETTINGS))).toEqual({ model: "x", hooks: { ...parse(OWN).hooks, PostToolUse } });
  });

  test("a command of the user's that also runs our hook is theirs", async ({ project, expect }) => {
    const own = {
      hooks: { Stop: [{ hooks: [{ type: "command", command: "./notify.sh; shakedown hook claude-code" }] }] },
    };
    project.write(SETTINGS, own);
    expect((await project.cli("connect", "claude-code", "--undo")).code).toBe(2);
    await project.cli("connect", "claude-code", "--write");
    expect(parse(project.read(SETTINGS)).hooks.Stop).toContainEqual(own.hooks.Stop[0]);
  });

  test("comments beside and inside our entries outlast every edit", async ({ project, expect }) => {
    project.write(SETTINGS, '{"hooks": {"Stop": [\n{"hooks": []} // one\n// two\n]}}');
    await project.cli("connect", "claude-code", "--write");
    project.write(SETTINGS, project.read(SETTINGS).replace('"PreToolUse": [', "$& // three\n"));
    for (const flags of [["--write", "--prompts"], ["--undo"]]) {
      expect((await project.cli("connect", "claude-code", ...flags)).code).toBe(0);
      expect(
        project
          .read(SETTINGS)
          .match(/(?<=\/\/ )\w+/g)
          .sort(),
      ).toEqual(["one", "three", "two"]);
    }
    expect(parse(project.read(SETTINGS))).toEqual({ hooks: { Stop: [{ hooks: [] }] } });
  });

  test.for(['{"hooks": ', "[]", '{"hooks": {"Stop": "x"}}', '{"hooks": {}, "hooks": {}}'])(
    "leaves %s as it is",
    async (text, { project, expect }) => {
      project.write(SETTINGS, text);
      expect((await project.cli("connect", "claude-code", "--write")).code).toBe(2);
      expect(project.read(SETTINGS)).toBe(text);
    },
  );

  test("what it writes runs in a shell, into the store that was named", async ({ project, expect }) => {
    const store = join(project.home, "my evidence's.db");
    const { hooks } = (await project.cli("connect", "claude-code", "--write", "--store", store, "--json")).json;
    const { child, ended } = launch("/bin/sh", ["-c", hooks.Stop[0].hooks[0].command], {
      cwd: project.root,
      env: project.env,
      stdio: "pipe",
    });
    child.stdin.end(JSON.stringify(claude.failing("make")));
    await ended;
    expect(await conversations(project, "--store", store)).toMatchObject([{ failed: 1 }]);
  });
});

describe.concurrent("the plugin", () => {
  const read = (file) => JSON.parse(readFileSync(join(ROOT, file), "utf8"));

  test("has the hooks that connect writes, and the package's version", ({ expect }) => {
    const entries = claudeCode.entries('node "${CLAUDE_PLUGIN_ROOT}/shakedown.mjs" hook claude-code', {});
    expect(read("plugin/hooks/hooks.json").hooks).toEqual(
      Object.fromEntries(Object.entries(entries).map(([event, one]) => [event, [one]])),
    );
    expect(read("plugin/.claude-plugin/plugin.json").version).toBe(read("package.json").version);
  });

  test("copied alone, finds the project's Shakedown, and without one lets the agent be", async ({
    project,
    expect,
  }) => {
    const copy = join(project.home, "shakedown.mjs");
    writeFileSync(copy, readFileSync(join(ROOT, "plugin/shakedown.mjs")));
    const start = (...args) =>
      launch(process.execPath, [copy, ...args], { env: { CLAUDE_PROJECT_DIR: project.root } }).ended;
    expect(await start("hook", "claude-code")).toMatchObject({ code: 0, stdout: "", stderr: "" });
    expect(await start("serve")).toMatchObject({ code: 2, stderr: expect.stringContaining("npm link") });
    project.installShakedown();
    expect((await start("--version")).stdout.trim()).toBe(read("package.json").version);
  });
});

test("status shows what is wrapped and locked, makes no store, and names what cannot start", async ({
  project,
  expect,
}) => {
  project.write(".mcp.json", { mcpServers: { notes: NOTES, other: NOTES } });
  project.write("shakedown.json", { version: 1, sourceOfTruth: ["gone/*.yaml"] });
  await project.cli("lock", "notes.lock", "--server", "notes");
  await project.cli("wrap", "notes", "--lock", "notes.lock", "--write");
  project.write(".mcp.json", project.read(".mcp.json").replace(/"[^"]*cli\/main\.js"/, '"/gone/cli/main.js"'));
  expect((await project.cli("status", "--json")).json).toMatchObject({
    wrapped: [{ server: "notes", config: ".mcp.json", lock: "notes.lock" }],
    locked: [{ file: "notes.lock", tools: 4, enforcedFor: ["notes"] }],
    store: { bytes: 0, runs: 0 },
    problems: [
      expect.stringContaining("/gone/cli/main.js is gone"),
      expect.stringContaining("no file matches gone/*.yaml"),
    ],
  });
  expect(existsSync(project.path(".shakedown"))).toBe(false);
});
