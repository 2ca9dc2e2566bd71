// Which file a server's name leads to.
import { mkdirSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { notes, planOf } from "../support/plans.js";
import { test } from "../support/project.js";
import { planned, pretend } from "./support.js";

const entry = (command) => ({ command });
const under = (key, command) => ({ [key]: { todo: entry(command) } });
const usual = under("mcpServers", "mine");
const toml = (fields) => `[mcp_servers.todo]\n${fields}\n`;
const atHome = (project, file, content) => project.write(`../home/${file}`, content);
const MACOS = "Library/Application Support";

test("no test has the real home", ({ project }) => {
  expect([homedir(), project.env.HOME]).not.toContain(userInfo().homedir);
});

test.for([
  ["linux", ".claude.json", usual],
  ["linux", ".cursor/mcp.json", usual],
  ["linux", ".gemini/settings.json", usual],
  ["linux", ".codeium/windsurf/mcp_config.json", usual],
  ["linux", ".codex/config.toml", toml('command = "mine"')],
  ["linux", ".config/Claude/claude_desktop_config.json", usual],
  ["linux", ".config/Code/User/mcp.json", under("servers", "mine")],
  ["linux", ".config/Code - Insiders/User/settings.json", { mcp: under("servers", "mine") }],
  ["linux", ".config/zed/settings.json", under("context_servers", "mine")],
  ["linux", ".config/opencode/opencode.jsonc", under("mcp", ["mine"])],
  ["darwin", `${MACOS}/Claude/claude_desktop_config.json`, usual],
  ["darwin", `${MACOS}/Code/User/mcp.json`, under("servers", "mine")],
  ["darwin", ".config/zed/settings.json", under("context_servers", "mine")],
  ["darwin", ".config/opencode/opencode.json", under("mcp", ["mine"])],
  ["win32", ".claude.json", usual],
  ["win32", "AppData/Roaming/Claude/claude_desktop_config.json", usual],
  ["win32", "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json", usual],
  ["win32", "AppData/Roaming/Code/User/mcp.json", under("servers", "mine")],
  ["win32", "AppData/Roaming/Zed/settings.json", under("context_servers", "mine")],
  ["win32", ".config/opencode/opencode.json", under("mcp", ["mine"])],
])("on %s, ~/%s is searched, named and pinned", ([system, file, content], { project }) => {
  pretend(system);
  atHome(project, file, content);
  const found = planned(
    project,
    { server: "todo" },
    system === "win32" ? { HOME: "/x", USERPROFILE: project.home } : {},
  );
  expect(found.started.command).toBe("mine");
  expect(found.review).toContain(`in ~/${file}, read again`);
  expect(found.pinned).toEqual({ config: `~/${file}`, server: "todo" });
  expect(planned(project, found.pinned).digest).toBe(found.digest);
});

test.for([
  ["linux", "CLAUDE_CONFIG_DIR", ".claude.json", usual],
  ["linux", "GEMINI_CLI_HOME", ".gemini/settings.json", usual],
  ["linux", "CODEX_HOME", "config.toml", toml('command = "mine"')],
  ["linux", "XDG_CONFIG_HOME", "Code/User/mcp.json", under("servers", "mine")],
  ["win32", "APPDATA", "Claude/claude_desktop_config.json", usual],
])("on %s, %s moves a host's file", ([system, variable, file, content], { project }) => {
  pretend(system);
  project.write(`../moved/${file}`, content);
  const { pinned } = planned(project, { server: "todo" }, { [variable]: project.path("../moved") });
  expect(pinned.config).toBe(project.path(`../moved/${file}`));
});

test("Claude Code's local scope is that of the repository, and of no other project", ({ project }) => {
  const projects = { [project.root]: under("mcpServers", "local"), "/other": { mcpServers: { theirs: entry("x") } } };
  atHome(project, ".claude.json", { ...usual, projects });
  mkdirSync(project.path("apps/todo"), { recursive: true });
  const fromFolder = () => planned(project, { server: "todo" }, {}, project.path("apps/todo")).started.command;
  expect(planned(project, { server: "todo" }).started.command).toBe("local");
  expect(fromFolder()).toBe("mine");
  mkdirSync(project.path(".git"));
  expect(fromFolder()).toBe("local");
  expect(() => planned(project, { server: "theirs" })).toThrow(/no server "theirs".*the user's \(~\/\.claude\.json\)/);

  pretend("win32");
  const spelled = project.root.toUpperCase().replaceAll("/", "\\");
  atHome(project, ".claude.json", { projects: { [project.root]: { mcpServers: {} }, [spelled]: usual } });
  expect(planned(project, { server: "todo" }).started.command).toBe("mine");
});

test("the project's file comes first, and the review says where a host would choose another", ({ project }) => {
  project.write(".mcp.json", under("mcpServers", "shared"));
  const { digest } = planned(project, { server: "todo" });
  const rivals = (target) => planned(project, target).review.match(/.* would use another entry.*/g) ?? [];
  const local = (scope) => atHome(project, ".claude.json", { ...usual, projects: { [project.root]: scope } });

  local({});
  expect(rivals({ server: "todo" })).toEqual([]);
  expect(rivals({ config: "~/.claude.json" })).toEqual([expect.stringMatching(/^Claude Code .* in \.mcp\.json\./)]);
  local({ mcpServers: { todo: { type: "stdio", command: "shared", args: [], env: {} } } });
  expect(rivals({ server: "todo" })).toEqual([]);

  local(under("mcpServers", "local"));
  atHome(project, ".cursor/mcp.json", usual);
  const claude =
    'Claude Code would use another entry of this name, in ~/.claude.json (its local scope). For that one, give the config "~/.claude.json".';
  expect(rivals({ server: "todo" })).toEqual([claude, expect.stringMatching(/^Cursor .* in ~\/\.cursor\/mcp\.json/)]);
  expect(rivals({ config: ".mcp.json" })).toEqual([claude]);
  expect(rivals({ config: "~/.claude.json" })).toEqual([]);
  expect(planned(project, { server: "todo" })).toMatchObject({ digest, started: { command: "shared" } });
});

test("where a host merges two entries, that is said, and one with no command is passed over", ({ project }) => {
  atHome(project, ".codex/config.toml", toml('command = "mine"'));
  project.write(".codex/config.toml", toml("enabled = false"));
  const { started, review } = planned(project, { server: "todo" });
  expect(started.command).toBe("mine");
  expect(review).toContain("Codex merges this entry with the one of the same name in .codex/config.toml.");
  project.write("opencode.json", { mcp: { off: { enabled: false }, todo: entry(["ours"]) } });
  expect(planned(project, { config: "opencode.json" }).started.command).toBe("ours");
});

test("a user's other settings are no servers, and a broken file is named only where it might have won", ({
  project,
}) => {
  atHome(project, ".claude.json", "{ oops");
  atHome(project, ".cursor/mcp.json", usual);
  atHome(project, ".gemini/settings.json", "");
  atHome(project, ".config/zed/settings.json", { agent: { command: "x" }, telemetry: { url: "x" } });
  expect(planned(project, { server: "todo" }).review.match(/Not searched: \S+/g)).toEqual([
    "Not searched: ~/.claude.json:1:3:",
  ]);
  expect(() => planned(project, {})).toThrow(/:\n- {"config": "~\/.cursor\/mcp.json", "server": "todo"}\nNot searched/);
});

test("run, lock, diff and wrap all take the entry that `claude mcp add` wrote, and say so", async ({ project }) => {
  const { command, args, env } = notes();
  const local = { type: "stdio", command, args, env: { ...env, DATA: project.tmp } };
  const file = atHome(project, ".claude.json", {
    mcpServers: { everywhere: local },
    projects: { [project.root]: { mcpServers: { todo: local } } },
  });
  const before = project.read(file);
  const said = 'The server "todo" is the entry in ~/.claude.json.';
  const plan = planOf({ server: "todo", env: { DATA: "{{dir}}" } }, []);
  expect(await project.run(plan)).toMatchObject({ verdict: "pass", details: [said] });
  for (const operation of ["lock", "diff"]) {
    const result = await project.cli(operation, "todo.lock.json", "--server", "todo");
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining(said) });
  }

  const wrapped = await project.cli("wrap", "todo", "--write");
  expect(wrapped.stdout).toMatch(/Wrapped todo in ~\/\.claude\.json/);
  expect(wrapped.stdout).not.toContain("all your projects");
  expect(JSON.parse(project.read(file)).projects[project.root].mcpServers.todo.args).toContain(
    join(project.home, ".claude.json"),
  );
  expect(planned(project, { server: "todo" }).started.args).toEqual(args);
  await project.cli("wrap", "todo", "--undo");
  expect(project.read(file)).toBe(before);
  expect((await project.cli("wrap", "everywhere")).stdout).toContain("all your projects");
});

test("a regression of a user's entry names no home folder, and warns that it runs only here", async ({ project }) => {
  atHome(project, ".claude.json", { mcpServers: { todo: notes({ BUG: "noisy-call" }) } });
  const { findings } = await project.run(planOf({ server: "todo" }, []));
  const { stdout } = await project.cli("regress", findings[0].id, "--yes");
  expect(stdout).toContain("~/.claude.json, which others and CI do not have");
  expect(JSON.parse(project.read(/Regression: (\S+),/.exec(stdout)[1])).target).toEqual({
    server: "todo",
    config: "~/.claude.json",
  });
});
