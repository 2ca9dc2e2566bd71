// Runs what `regress` writes with pytest. FASTMCP_PYTHON names a Python that has it; without that, these are skipped.
import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { CLI, launch, test } from "../support/project.js";
import { withFinding } from "../support/python-project.js";

const python = process.env.FASTMCP_PYTHON;
const hasPytest = python !== undefined && spawnSync(python, ["-c", "import pytest"]).status === 0;
if (!hasPytest) console.warn("The pytest tests are skipped: FASTMCP_PYTHON names no Python that has pytest.");

const saying = (code, text) => ({ code, stdout: text });

describe.skipIf(!hasPytest).concurrent("a regression's test in pytest", () => {
  test("fails without the CLI and with the bug, and passes once that is fixed", async ({ project, expect }) => {
    const { finding, repair } = await withFinding(project, {
      "pyproject.toml": '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
      "tests/conftest.py": "",
    });
    const { json: made } = await project.cli("regress", finding, "--json");
    expect(made.test).toMatch(/^tests\/shakedown\//);
    symlinkSync(process.execPath, join(project.home, "node"));
    const pytest = (env, cwd = project.root, ...args) =>
      launch(python, ["-m", "pytest", ...args], { cwd, env: { ...project.env, PATH: project.home, ...env } }).ended;
    const fails = (pattern) => saying(1, expect.stringMatching(pattern));

    expect(await pytest()).toMatchObject(fails(/shakedown was not found.*npm link/));
    expect(await pytest({ SHAKEDOWN_CLI: "absent.js" })).toMatchObject(fails(/absent\.js, which is not a file/));
    expect(await pytest({ SHAKEDOWN_CLI: project.write("other.js", "") })).toMatchObject(fails(/gave no verdict/));
    expect(await pytest({ SHAKEDOWN_CLI: CLI })).toMatchObject(fails(/\nREPRODUCED.*duplicate-effect.*Expected:/s));

    repair();
    project.installShakedown();
    expect(await pytest({}, project.tmp, project.path(made.test))).toMatchObject(
      saying(0, expect.stringContaining("1 passed")),
    );

    project.write(made.file, { ...JSON.parse(project.read(made.file)), seed: 2 });
    expect(await pytest()).toMatchObject(fails(/digest/));
  });

  test("does not start itself from a command that runs all tests", async ({ project, expect }) => {
    const total = (sum) => project.write("test_total.py", `def test_total():\n    assert 1 + 1 == ${sum}\n`);
    total("3");
    project.installShakedown();
    const { json } = await project.cli(
      "repeat",
      "--times",
      "2",
      "--yes",
      "--json",
      "--",
      python,
      "-B",
      "-m",
      "pytest",
      "-q",
    );
    const { json: made } = await project.cli("regress", json.findings[0].id, "--yes", "--json");
    expect(made).toMatchObject({ verdict: "reproduced", test: expect.stringMatching(/\.py$/) });
    total("2");
    const { ended } = launch(python, ["-B", "-m", "pytest"], { cwd: project.root, env: project.env });
    expect(await ended).toMatchObject(saying(0, expect.stringContaining("2 passed")));
  });
});
