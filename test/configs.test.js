import { describe, expect } from "vitest";
import { loadPlanned } from "../dist/src/engine/jobs/load.js";
import { resolvePlan } from "../dist/src/engine/jobs/plan/kind.js";
import { Workspace } from "../dist/src/engine/project/workspace.js";
import { RunContext } from "../dist/src/engine/trial/run-context.js";
import { test } from "./support/project.js";

const ADDRESS = "http://127.0.0.1:4100/rpc";
const todo = { command: "node", args: ["todo.js"], env: { SIZE: "9" } };
const web = { url: ADDRESS };
const workspaceOf = (project, environment = {}) => new Workspace({ cwd: project.root, environment });

/** What would be started or connected to. */
function resolved(project, target, environment = { NINE: "9" }) {
  const workspace = workspaceOf(project, environment);
  const stage = new RunContext(resolvePlan({ target }, workspace, "The plan").plan, workspace);
  const lookup = (placeholder) => stage.variables.value(placeholder);
  const endpoint = stage.endpoint(lookup);
  return stage.command(lookup) ?? { url: endpoint.url.href, headers: endpoint.headers };
}

const both = (wrapper, local, remote = web) => ({ [wrapper]: { todo: local, web: remote } });
const plain = JSON.stringify(both("mcpServers", todo), null, 2);
const utf16 = Buffer.from(`\uFEFF${plain}`, "utf16le");

describe("every host's form gives the same target", () => {
  test.for(
    Object.entries({
      "claude.json": plain,
      "claude-code.json": both(
        "mcpServers",
        { ...todo, type: "stdio", env: { SIZE: "${UNSET:-9}" } },
        { ...web, type: "streamable-http", headersHelper: "exit 1" },
      ),
      "cursor.json": both("mcpServers", { ...todo, env: { SIZE: "${env:NINE}" } }),
      "env-file.json": both("mcpServers", { ...todo, env: undefined, envFile: "${workspaceFolder}/todo.env" }),
      "vscode.json": `// mine\n{ "inputs": [], "servers": { "todo": { "command": "node", "args": ["todo.js",], "cwd": "\${workspaceFolder}", "env": { "SIZE": 9, "NONE": null } }, /* and */ "web": { "type": "http", "url": "${ADDRESS}" }, "asks": { "command": "\${input:x}" }, }, }`,
      "windsurf.json": both("mcpServers", todo, { serverUrl: ADDRESS }),
      "gemini.json": {
        mcp: { allowed: ["todo"] },
        ...both("mcpServers", { ...todo, env: { SIZE: "$NINE" }, trust: true }, { httpUrl: ADDRESS }),
      },
      "codex.toml": `model = "x"\r\n[mcp_servers.todo]\r\ncommand = "node"\r\nargs = ["todo.js"]\r\nenv = { SIZE = "9" }\r\n[mcp_servers.web]\r\nurl = "${ADDRESS}"\r\n`,
      "zed.json": {
        terminal: { shell: { command: "zsh" } },
        ...both("context_servers", { command: { path: "node", args: todo.args, env: todo.env } }),
      },
      "opencode.json": both(
        "mcp",
        { type: "local", command: ["node", "todo.js"], environment: { SIZE: "{env:NINE}" } },
        { ...web, type: "remote" },
      ),
      "bare.json": { todo, web },
      "one-line.json": { mcpServers: { broken: { args: 3 }, todo: { command: 'node "todo.js"', env: todo.env }, web } },
      "spaces.json": both("mcpServers", { ...todo, command: " node " }),
      "wrapped.json": both(
        "mcpServers",
        { ...todo, command: "shakedown", args: ["proxy", "--", "node", "todo.js"] },
        { command: "shakedown", args: ["proxy", "--url", ADDRESS] },
      ),
      "cmd.json": both("mcpServers", { ...todo, command: "cmd", args: ["/c", "node", "todo.js"] }),
      "notepad.json": `\uFEFF${plain.replaceAll("\n", "\r\n")}`,
      "utf-16le.json": utf16,
      "utf-16be.json": Buffer.from(utf16).swap16(),
    }),
  )("%s", ([name, content], { project }) => {
    const config = project.write(`.host/${name}`, content);
    project.write("todo.env", "\uFEFF# sizes\r\nexport SIZE='9'\r\n");
    expect(resolved(project, { config, server: "todo" })).toEqual({ ...todo, cwd: project.root });
    expect(resolved(project, { config, server: "web" })).toEqual({ url: ADDRESS, headers: {} });
  });
});

test("Claude Code's entry for this project wins, and Codex passes variables on by name", ({ project }) => {
  project.write("home.json", {
    mcpServers: { todo: web },
    projects: { [project.root]: { mcpServers: { todo } }, "/other": { mcpServers: { todo: web } } },
  });
  expect(resolved(project, { config: "home.json" }).command).toBe("node");
  project.write(
    "c.toml",
    `[mcp_servers.a]\ncommand = "x"\nenv_vars = ["NINE", "UNSET"]\n[mcp_servers.b]\nurl = "${ADDRESS}"\nbearer_token_env_var = "NINE"\nenv_http_headers = { A = "NINE" }\nhttp_headers = { B = "b" }`,
  );
  expect(resolved(project, { config: "c.toml", server: "a" }).env).toEqual({ NINE: "9" });
  expect(resolved(project, { config: "c.toml", server: "b" }).headers).toEqual({
    authorization: "Bearer 9",
    a: "9",
    b: "b",
  });
});

test("a plan overrides its entry, a file's name is not split, and only a small environment is passed on", ({
  project,
}) => {
  project.write("my tools/run it", "");
  project.write(".cursor/mcp.json", {
    mcpServers: { "@me/to do": { command: "my tools/run it", env: { A: "$HOME/a", B: "pa$sword" } } },
  });
  const environment = { HOME: "/home/me", PATH: "/bin", AWS_SECRET: "mine", NODE_OPTIONS: "-r x" };
  expect(resolved(project, { server: "@me/to do", args: ["$X", "\\${X}"], env: { C: "c" } }, environment)).toEqual({
    command: project.path("my tools/run it"),
    args: ["$X", "${X}"],
    cwd: project.root,
    env: { HOME: "/home/me", PATH: "/bin", A: "/home/me/a", B: "pa$sword", C: "c" },
  });
});

test("what cannot be resolved is refused by name and place", ({ project }) => {
  project.write(".mcp.json", '{\n  "mcpServers": {\n    "a": oops\n  }\n}');
  project.write("bad.toml", "[mcp_servers.a]\ncommand = \n");
  const entries = {
    todo,
    half: { args: 3 },
    unset: { command: "x", env: { K: "${NOT_SET}" } },
    asks: { command: "x", args: ["${input:key}"] },
    blank: { command: "x", env: { K: "<YOUR_KEY>" } },
  };
  project.write(".vscode/mcp.json", { servers: entries });
  const refusals = [
    [{ config: ".mcp.json" }, /\.mcp\.json:3:10: broken JSON/],
    [{ config: "bad.toml" }, /bad\.toml:2:11: broken TOML/],
    [{}, /"config": ".vscode\/mcp.json", "server": "todo".*Not searched: \.mcp\.json:3/s],
    [{ server: "tood" }, /Did you mean todo\? Choose from: todo, half/],
    [{ server: "half" }, /"half" in \.vscode\/mcp\.json.*args: must be array/s],
    [{ server: "unset" }, /NOT_SET/],
    [{ server: "asks" }, /\$\{input:key\}/],
    [{ server: "blank" }, /<YOUR_KEY>/],
  ];
  for (const [target, message] of refusals) expect(() => resolved(project, target)).toThrow(message);
  expect(resolved(project, { server: "todo" }).args).toEqual(["todo.js"]);
});

test("a plan reads the same however it was saved, and with its defaults written out", async ({ project }) => {
  const digest = async (content) =>
    (await loadPlanned({ file: project.write("plan.json", content) }, workspaceOf(project))).digest;
  const clean = await digest({ target: todo });
  expect(await digest(`\uFEFF// mine\r\n{ "target": ${JSON.stringify(todo)}, }\r\n`)).toBe(clean);
  expect(
    await digest({
      $schema: "x",
      version: 1,
      seed: null,
      scenarios: [],
      limits: { repeat: 1 },
      target: { ...todo, cwd: "." },
    }),
  ).toBe(clean);
  // Pinned in users' tests, so it may never change.
  expect(clean).toBe("e1ace1e4bc137fdf58ad9855652af1534bc8b78f1fe3d1166735e3db71a2091e");
});
