// The test that `regress` writes. slow/pytest.test.js runs it with pytest itself.
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { firstTestFolder, isCollected } from "../dist/src/engine/jobs/regression/pytest-config.js";
import { runnerOf } from "../dist/src/engine/jobs/regression/runner.js";
import { launch, ROOT, test } from "./support/project.js";
import { withFinding } from "./support/python-project.js";

const PYTHON = { "pyproject.toml": "" };
const manifest = (fields) => ({ ...PYTHON, "package.json": fields });

test.for([
  ["vitest", "with nothing", {}],
  ["pytest", "in Python", PYTHON],
  ["pytest", "with requirements", { "requirements-dev.txt": "" }],
  ["pytest", "in Python, with tools from npm", manifest({ devDependencies: { "mcp-shakedown": "*" } })],
  ["vitest", "in both languages", manifest({ devDependencies: { vitest: "*" } })],
  ["vitest", "that runs jest", manifest({ scripts: { test: "jest" } })],
  ["node:test", "that runs node --test", manifest({ scripts: { test: "node --test" } })],
  ["vitest", "whose regressions are in JavaScript", { ...PYTHON, "out/old.test.mjs": "" }],
  ["pytest", "whose regressions are in Python", { "out/test_old.py": "" }],
  ["pytest", "whose command is pytest", manifest({ scripts: { test: "vitest" } }), "python -m pytest --test-group 1"],
  ["vitest", "whose command is vitest", PYTHON, "npx vitest run"],
])("%s is the runner of a project %s", ([runner, , files, command = ""], { project, expect }) => {
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  expect(runnerOf(project.root, project.path("out"), command)).toBe(runner);
});

test.for([
  ["pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["gone", "tests"]', "tests"],
  ["pyproject.toml", '[tool.pytest]\ntestpaths = ["tests/"]', "tests/"],
  ["pytest.ini", "[pytest]\ntestpaths =\n  # test\n  ../tmp\n  tests\naddopts = -q", "tests"],
  ["setup.cfg", "[other]\ntestpaths = test\n[tool:pytest]\ntestpaths = gone tests", "tests"],
  ["tox.ini", "[pytest]\ntestpaths = te*", undefined],
  ["pyproject.toml", "[broken", undefined],
])("pytest's testpaths are read from %s: %j", ([file, content, first], { project, expect }) => {
  project.write(file, content);
  project.write("tests/conftest.py", "");
  expect(firstTestFolder(project.root)).toBe(first);
  expect(isCollected(project.root, project.path("test/shakedown"))).toBe(first === undefined);
  expect(isCollected(project.root, project.path("tests/shakedown"))).toBe(true);
});

describe.concurrent("regress", () => {
  test("writes for pytest in a Python project, and says what is missing", async ({ project, expect }) => {
    project.env.PATH = project.tmp;
    const { finding } = await withFinding(project);
    const { call } = await project.connect();
    const made = await call("regress", { finding, waitMs: 160_000 });
    expect(made).toMatchObject({
      verdict: "reproduced",
      test: expect.stringMatching(/^test\/shakedown\/test_\w+\.py$/),
    });
    expect(made.details.join()).toContain("npm link");
    expect(project.read(made.test)).not.toContain(ROOT);
    expect((await project.cli("verify", made.test)).stderr).toContain("Name the .json file beside it");

    project.installShakedown();
    const again = await call("regress", { finding, runner: "pytest", waitMs: 160_000 });
    expect(again.test).toBe(made.test);
    expect(String(again.details)).not.toContain("npm link");
  });

  test("imports the package by its name, and says how to install it", async ({ project, expect }) => {
    const { finding } = await withFinding(project);
    const { json } = await project.cli("regress", finding, "--runner", "node:test", "--json");
    expect(project.read(json.test)).toContain('from "mcp-shakedown"');
    expect(json.details.join()).toContain("npm install --save-dev");
  });

  test("imports a copy inside the project by its path", async ({ project, expect }) => {
    for (const name of ["dist", "package.json"])
      cpSync(join(ROOT, name), project.path(`vendor/${name}`), { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), project.path("vendor/node_modules"));
    const { finding } = await withFinding(project, {});
    const node = (...args) => launch(process.execPath, args, { cwd: project.root, env: project.env }).ended;
    const { json } = await node("vendor/dist/src/cli/main.js", "regress", finding, "--runner", "node:test", "--json");
    expect(project.read(json.test)).toContain('from "../../vendor/dist/src/index.js"');
    expect(String(json.details)).not.toContain("npm install");
  });
});
