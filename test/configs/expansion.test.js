// An entry starts what its host would start.
import { chmodSync, mkdirSync } from "node:fs";
import { describe, expect } from "vitest";
import { Workspace } from "../../dist/src/engine/project/workspace.js";
import { configuredTarget } from "../../dist/src/engine/proxy/connection/configured-target.js";
import { liveTarget } from "../../dist/src/engine/proxy/connection/live-target.js";
import { notes, planOf } from "../support/plans.js";
import { test } from "../support/project.js";
import { planned, pretend } from "./support.js";

const [CLAUDE, DESKTOP, VSCODE, GEMINI] = [
  ".mcp.json",
  "claude_desktop_config.json",
  ".vscode/mcp.json",
  ".gemini/settings.json",
];

function entryIn(project, config, todo, variables, over = {}) {
  project.write(config, { [config === VSCODE ? "servers" : "mcpServers"]: { todo } });
  return planned(project, { config, ...over }, variables);
}

describe("a relative command", () => {
  test("starts from an entry's cwd, or else from the root", ({ project }) => {
    const entry = { command: "./bin/run it", cwd: "server" };
    const both = () => [entryIn(project, VSCODE, entry), planned(project, entry)].map((one) => one.started.command);
    const [inCwd, atRoot] = ["server/bin/run it", "bin/run it"].map((file) => project.path(file));
    project.write("server/bin/run it", "");
    expect(both()).toEqual([inCwd, inCwd]);
    project.write("bin/run it", "");
    expect(both()).toEqual([inCwd, atRoot]);
    expect(entryIn(project, VSCODE, entry, {}, { cwd: "{{dir}}" }).started.command).toBe(atRoot);
  });

  test("is the same program for run, lock and wrap", async ({ project }) => {
    const { command, args } = notes();
    chmodSync(
      project.path(project.write("server/run it", `#!/bin/sh\nexec "${command}" "${args.join('" "')}"\n`)),
      0o755,
    );
    const todo = { command: "./run it", cwd: "${workspaceFolder}/server", env: { DATA: project.tmp } };
    project.write(VSCODE, { servers: { todo } });
    expect((await project.run(planOf({ server: "todo" }, []))).verdict).toBe("pass");
    expect((await project.cli("lock", "todo.lock.json", "--server", "todo")).code).toBe(0);
    expect((await project.cli("wrap", "todo", "--json")).json.entry.args.slice(-2)).toEqual(["--", "./run it"]);
  });
});

describe("~", () => {
  test("is the home folder in a command, its arguments, cwd and envFile", ({ project }) => {
    const { home } = project;
    project.write("../home/todo.env", "A=~/a");
    project.write("../home/my tools/run", "");
    const args = ["~", "~/notes", "~me/x", "a/~/b", "${TILDE}"];
    const entry = { command: "~/my tools/run", cwd: "~", envFile: "~/todo.env" };
    expect(entryIn(project, VSCODE, entry).started).toMatchObject({ command: `${home}/my tools/run`, args: [] });
    expect(entryIn(project, VSCODE, { ...entry, args }, { TILDE: "~/x" }).started).toMatchObject({
      args: [home, `${home}/notes`, "~me/x", "a/~/b", "~/x"],
      cwd: home,
      env: { A: "~/a" },
    });
    expect(planned(project, { command: "x", args }, { TILDE: "" }).started.args.slice(0, 2)).toEqual([
      "~",
      `${home}/notes`,
    ]);
  });

  test("is left to a program that works elsewhere, unless the host expands it", ({ project }) => {
    const entry = { command: "docker", args: ["~/x"] };
    expect(entryIn(project, CLAUDE, entry).started.args).toEqual(["~/x"]);
    expect(entryIn(project, VSCODE, entry).started.args).toEqual([`${project.home}/x`]);
  });

  test("is pointed out where the host would not expand it", ({ project }) => {
    const entry = { command: "node", args: ["~/x.js"] };
    expect(entryIn(project, CLAUDE, entry).review).toContain("Claude Code does not expand ~");
    expect(entryIn(project, VSCODE, entry).review).not.toContain("expand ~");
  });
});

test("VS Code appends to PATH, and names the project's folder", ({ project }) => {
  const entry = { command: "x", args: ["${workspaceFolderBasename}", "${userHome}"], env: { PATH: "/opt/bin" } };
  const { started, review } = entryIn(project, VSCODE, entry);
  expect(started).toMatchObject({ args: ["project", project.home], env: { PATH: "/bin:/opt/bin" } });
  expect(review).toContain("PATH goes after the usual one");
  expect(entryIn(project, CLAUDE, entry).started.env.PATH).toBe("/opt/bin");
  expect(entryIn(project, VSCODE, entry, {}, { env: { PATH: "/only" } }).started.env.PATH).toBe("/only");
  pretend("win32");
  const windows = { command: "x", args: ["C:\\Users\\${env:username}\\x"], env: { Path: "D:\\bin" } };
  expect(entryIn(project, VSCODE, windows, { USERNAME: "me" }).started).toMatchObject({
    args: ["C:\\Users\\me\\x"],
    env: { PATH: "/bin;D:\\bin" },
  });
});

describe("a bare $X", () => {
  const variables = { BIN: "node", N: "9" };

  test("is filled in every string of Gemini's, and stays where it is not set", ({ project }) => {
    const entry = { command: "$BIN", args: ["--size=$N", "v$N.js", "$UNSET", "${UNSET:-$N}"], cwd: "d$N" };
    const { started, review } = entryIn(project, GEMINI, { ...entry, env: { A: "a$N", B: "pa$sword" } }, variables);
    expect(started).toMatchObject({
      command: "node",
      args: ["--size=9", "v9.js", "$UNSET", "$N"],
      cwd: project.path("d9"),
      env: { A: "a9", B: "pa$sword" },
    });
    expect(review).toContain("Reads from the environment at run time: BIN, N");
    expect(review).toContain("In args, B, a $NAME is not set here, so it stays text, as in Gemini CLI.");
    expect(entryIn(project, GEMINI, { httpUrl: "$URL/mcp" }, { URL: "http://127.0.0.1:1" }).review).toContain(
      "${URL}/mcp",
    );
  });

  test("in Gemini's shell script is left to the shell only where that has the same value", ({ project }) => {
    const entry = { command: "sh", args: ["-c", "run $HOME $N $BIN $i"], env: { N: "$N" } };
    expect(entryIn(project, GEMINI, entry, variables).started.args[1]).toBe("run $HOME $N node $i");
  });

  test.for([CLAUDE, DESKTOP, VSCODE])("is text in %s", (config, { project }) => {
    const { started, review } = entryIn(
      project,
      config,
      { command: "x", args: ["$N"], env: { A: "$N", B: "$ecret", C: "${N}" } },
      variables,
    );
    expect(started).toMatchObject({ args: ["$N"], env: { A: "$N", B: "$ecret", C: "9" } });
    expect(review).toContain("In args, A, B, a $NAME stays text");
    expect(review.includes("passes it on as text")).toBe(config === DESKTOP);
  });
});

describe("${X} in args", () => {
  const value = "Bearer k3y-0f-the-entry";
  const entry = { command: "x", args: ["--header", "Authorization:${AUTH}"], env: { AUTH: value } };

  test("may be defined in the entry's own env, and is still a secret", ({ project }) => {
    const { started, review } = entryIn(project, CLAUDE, entry);
    expect(started.args[1]).toBe(`Authorization:${value}`);
    expect(review).toContain("${AUTH} is filled from the target's env");
    expect(review).not.toMatch(/k3y|Not set here/);
    const derived = { command: "x", args: ["${DB}"], env: { DB: "${DB_DIR}/db" } };
    expect(entryIn(project, CLAUDE, derived, { DB_DIR: "/d" }).started.args).toEqual(["/d/db"]);
    expect(entryIn(project, CLAUDE, derived, {}, { env: { DB: "{{dir}}/db" } }).started.args).toEqual(["/scratch/db"]);
  });

  test("takes our own value first only where the host would", ({ project }) => {
    expect(entryIn(project, CLAUDE, entry, { AUTH: "ours" }).started.args[1]).toBe("Authorization:ours");
    expect(entryIn(project, DESKTOP, entry, { AUTH: "ours" }).started.args[1]).toBe(`Authorization:${value}`);
    expect(() => entryIn(project, CLAUDE, { ...entry, env: { AUTH: "${AUTH}" } }).started).toThrow(/Not set.*AUTH/);
  });

  test("is a shell's to fill, so that its value is never read as code", ({ project }) => {
    const script = { command: "/bin/bash", args: ["-lc", 'run "${NAME}"'], env: { NAME: 'a"; b' } };
    expect(entryIn(project, CLAUDE, script).started.args).toEqual(script.args);
  });
});

test("{{…}} that is not ours is the host's text, and in a plan still a mistake", ({ project }) => {
  const args = ["{{name}}", "{{ .Id }}", "{{{token}}}", "{{a b}}", "{{dir}}/{{n}}"];
  const { started } = entryIn(project, CLAUDE, { command: "x", args, env: { T: "Hi {{user.name}}" } });
  expect(started).toMatchObject({ args: [...args.slice(0, -1), "/scratch/{{n}}"], env: { T: "Hi {{user.name}}" } });
  expect(() => entryIn(project, CLAUDE, { command: "x" }, {}, { args: ["{{dri}}"] })).toThrow("{{dri}} has no value");
});

test("the proxy and lock take such text in a url and its headers as a plan does", ({ project }) => {
  const web = { url: "http://127.0.0.1:1/mcp?q={{ q }}", headers: { "X-Greeting": "Hi {{name}}" } };
  project.write(CLAUDE, { mcpServers: { web } });
  const workspace = new Workspace({ cwd: project.root, environment: {} });
  for (const { endpoint } of [liveTarget(web, workspace), configuredTarget({ server: "web" }, {}, workspace)])
    expect([endpoint.url.searchParams.get("q"), endpoint.headers]).toEqual([
      "{{ q }}",
      { "x-greeting": "Hi {{name}}" },
    ]);
});

test("what only the host can fill is pointed out", ({ project }) => {
  const { review } = entryIn(project, VSCODE, { command: "${config:python.path}", env: { K: "{file:~/k}" } });
  expect(review).toContain("In command, K, the host fills in a setting or a file");
});

// Computed by the first release, which started the right thing for each.
test.for([
  [CLAUDE, { command: "x", args: ["~/notes", "$N", "${N}"], env: { A: "${N:-1}", D: "{{dir}}" } }, "4ffe788ea6ec9bb1"],
  [
    VSCODE,
    { command: "./run", cwd: "server", env: { PATH: "/opt/bin:${env:PATH}" }, envFile: "a.env" },
    "4a36f12dab9bbab0",
  ],
  [GEMINI, { command: "sh", args: ["-c", "run $HOME $N $i"], env: { N: "$N", B: "pa$sword" } }, "bd6f74c81eb9a754"],
  [".cursor/mcp.json", { command: "x", args: ["${N}", "\\{{x}}"], env: { A: "$N", N: "1" } }, "b544934800ca36c8"],
])("an entry in %s keeps its digest", ([config, entry, digest], { project }) => {
  mkdirSync(project.path("server"));
  project.write("a.env", '# a\nexport A=1 # b\nB="x\\ny"\nC=\'C:\\repo\'\nD="C:\\repo"\nE=\n');
  expect(entryIn(project, config, entry, { N: "9" }).digest.slice(0, 16)).toBe(digest);
});
