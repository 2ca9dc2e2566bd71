import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { describe, expect } from "vitest";
import { nodeProblem } from "../dist/src/cli/node-version.js";
import { isVersioned, lastingPath } from "../dist/src/engine/project/config/lasting-path.js";
import { loadDriver } from "../dist/store/driver.js";
import { CLI, launch, ROOT, test } from "./support/project.js";

/** Runs a script in a Node that reports another value for one of its own fields. */
const runWith = (project, object, field, value, ...args) => {
  const preload = `Object.defineProperty(${object}, "${field}", { value: ${JSON.stringify(value)} })`;
  const flags = ["--require", project.path(project.write("preload.cjs", preload))];
  return launch(process.execPath, [...flags, ...args], { cwd: project.root, env: project.env }).ended;
};

describe("a Node that is too old", () => {
  test("is one that engines rules out", () => {
    expect(JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).engines.node).toBe("^20.12.0 || >=22");
    const versions = ["18.20.5", "20.9.0", "20.11.1", "20.12.0", "20.20.2", "21.7.3", "22.0.0", "26.1.0"];
    expect(versions.filter((version) => !nodeProblem(version))).toEqual(["20.12.0", "20.20.2", "22.0.0", "26.1.0"]);
  });

  test.for([CLI, join(ROOT, "scripts/ready.mjs")])("is told so by %s", async (script, { project }) => {
    const { code, stderr } = await runWith(project, "process.versions", "node", "20.9.0", script, "--version");
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/^Shakedown needs Node .*20\.12.* This is Node 20\.9\.0.*\n$/),
    ]);
  });
});

describe("the SQLite driver", () => {
  const WORKS = "module.exports = class { static from = __dirname; close() {} }";
  const fails = (message) => `module.exports = class { constructor() { throw new Error("${message}") } }`;
  const NODE = {
    20: { node: "20.20.2", napi: "9" },
    22.11: { node: "22.11.0", napi: "9" },
    24: { node: "24.16.0", napi: "10" },
  };
  const load = (project, node, packages) => {
    for (const [name, version, code = WORKS] of packages) {
      project.write(`node_modules/${name}/package.json`, { version });
      project.write(`node_modules/${name}/index.js`, code);
    }
    return loadDriver(createRequire(project.path("index.js")), NODE[node]);
  };

  test.for([
    [20, "better-sqlite3"],
    [22.11, "better-sqlite3"],
    [24, "better-sqlite3-13"],
  ])("on Node %s, a clone uses %s", ([node, name], { project }) => {
    const both = [
      ["better-sqlite3", "12.11.1"],
      ["better-sqlite3-13", "13.2.0"],
    ];
    expect(load(project, node, both).from).toBe(project.path(`node_modules/${name}`));
  });

  test.for([
    ["13 is never loaded where it would crash", 22.11, "13.2.0", "process.abort()", "npm install better-sqlite3@12"],
    ["12 from a newer Node", 20, "12.11.1", fails("NODE_MODULE_VERSION 137"), "npm rebuild better-sqlite3"],
    ["12 from an older Node", 24, "12.11.1", fails("NODE_MODULE_VERSION 115"), "npm install"],
    ["12 whose install script did not run", 20, "12.11.1", fails("no bindings"), "npm rebuild better-sqlite3"],
  ])("%s: the step to take", ([, node, version, code, command], { project }) => {
    expect(() => load(project, node, [["better-sqlite3", version, code]])).toThrow(
      expect.objectContaining({
        name: "StoreError",
        message: expect.stringContaining(`"${command}" in ${project.root}`),
      }),
    );
  });
});

describe("wrap's paths", () => {
  /** Makes a file and links, each as `[link, target]`, and returns the file's path. */
  const install = (project, file, ...links) => {
    project.write(file, "");
    for (const [link, target] of links) {
      mkdirSync(dirname(project.path(link)), { recursive: true });
      symlinkSync(project.path(target), project.path(link), "junction");
    }
    return project.path(file);
  };

  test.for([
    ["Homebrew", "brew/Cellar/node@22/22.1.0_1", "brew/opt/node@22"],
    ["fnm", "fnm/node-versions/v22.1.0/installation", "fnm/aliases/default"],
    ["snap", "snap/node/10245", "snap/node/current"],
    ["mise", "mise/installs/node/22.1.0", "mise/installs/node/22"],
    ["pnpm", "node_modules/.pnpm/a@0.1.0/node_modules/a", "node_modules/a"],
    ["Nix", "nix/store/abc-nodejs-22.1.0", "profile"],
  ])("go through the link that %s keeps", ([, real, link], { project }) => {
    const node = install(project, `${real}/bin/node`, [link, real]);
    const lasting = lastingPath(node, project.path("profile/bin"));
    expect([lasting, isVersioned(lasting)]).toEqual([project.path(`${link}/bin/node`), false]);
  });

  test("never name another Node, or one shell's link", ({ project }) => {
    install(project, "brew/Cellar/node/24.0.0/bin/node", ["brew/opt/node", "brew/Cellar/node/24.0.0"]);
    const node = install(project, "brew/Cellar/node/22.1.0/bin/node", ["fnm_multishells/a", "brew/Cellar/node/22.1.0"]);
    expect(lastingPath(node, project.path("fnm_multishells/a/bin"))).toBe(node);
  });

  test("are used in the entry, and a version that is left is pointed out", async ({ project }) => {
    project.write(".mcp.json", { mcpServers: { notes: { command: "notes" } } });
    const wrap = (node) => runWith(project, "process", "execPath", node, CLI, "wrap", "notes", "--json");
    const brewed = install(project, "Cellar/node/22.1.0/bin/node", ["opt/node", "Cellar/node/22.1.0"]);
    expect((await wrap(brewed)).json.entry.command).toBe(project.path("opt/node/bin/node"));
    const pinned = install(project, "nvm/v22.1.0/bin/node");
    expect((await wrap(pinned)).json).toMatchObject({ entry: { command: pinned }, versionedPath: pinned });
  });
});
