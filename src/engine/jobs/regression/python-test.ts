// A regression's test for pytest. It runs the CLI, and needs nothing of Python but pytest itself.
import { delimiter, dirname, join } from "node:path";
import { visible } from "../../base/quote.js";
import { PACKAGE_ROOT } from "../../base/version.js";
import { findProgram } from "../../process/find-program.js";
import { MARKER } from "../../process/process-table.js";
import { pathFrom } from "../../project/files.js";
import { isCollected } from "./pytest-config.js";
import type { TestLanguage } from "./test-file.js";

const identifier = (name: string): string => `test_${name.replaceAll("-", "_")}`;

const binFolders = (folder: string): string[] => [
  join(folder, "node_modules", ".bin"),
  ...(dirname(folder) === folder ? [] : binFolders(dirname(folder))),
];

export const pythonTest: TestLanguage = {
  fileName: (name) => `${identifier(name)}.py`,
  text({ root, folder, name, digest, mayNest }) {
    const depth = pathFrom(root, folder).split("/").filter(Boolean).length;
    const skip = mayNest
      ? `@pytest.mark.skipif(
    "${MARKER}" in os.environ,
    reason="Inside a trial, a command that runs all tests would start itself without end.",
)
`
      : "";
    return `# Written by Shakedown. It starts the real target, and fails while the bug is there or cannot be tested.
import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve()
ROOT = HERE.parents[${depth}]
REGRESSION = HERE.with_name("${name}.json")
# This approves exactly what the regression runs. After a change, review it with \`shakedown plan\` and pin the new digest.
DIGEST = "${digest}"

INSTALL = (
    "This test needs Node.js and the shakedown command of the npm package mcp-shakedown. "
    "Run \`npm link\` in a clone of Shakedown, or \`npm install --save-dev\` here with the tarball of its \`npm pack\`, "
    "or set SHAKEDOWN_CLI to its dist/src/cli/main.js."
)


def shakedown():
    given = os.environ.get("SHAKEDOWN_CLI")
    if given:
        path = ROOT / given
        if not path.is_file():
            pytest.fail(f"SHAKEDOWN_CLI is {path}, which is not a file. {INSTALL}", pytrace=False)
        command = [shutil.which("node"), str(path)] if path.suffix == ".js" else [str(path)]
    else:
        folders = [str(folder / "node_modules" / ".bin") for folder in (ROOT, *ROOT.parents)]
        command = [shutil.which("shakedown", path=os.pathsep.join(folders + os.get_exec_path()))]
    if command[0] is None:
        pytest.fail(f"{'node' if given else 'shakedown'} was not found. {INSTALL}", pytrace=False)
    return command


${skip}def ${identifier(name)}():
    done = subprocess.run(
        [*shakedown(), "verify", str(REGRESSION), "--approve", DIGEST],
        cwd=ROOT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
        check=False,
    )
    if done.returncode != 0 or "NOT-REPRODUCED" not in done.stdout:
        said = (done.stdout or done.stderr).strip()
        # Shakedown's own answers have a text, and a code from 1 to 3.
        if not said or done.returncode not in (1, 2, 3):
            said = f"{said}\\n{done.args[0]} exited with {done.returncode} and gave no verdict. {INSTALL}".strip()
        pytest.fail(said, pytrace=False)
`;
  },
  advice: ({ root, folder }, { PATH = "", SHAKEDOWN_CLI }) =>
    [
      !SHAKEDOWN_CLI &&
        !findProgram("shakedown", [...binFolders(root), ...PATH.split(delimiter)]) &&
        `The test runs the shakedown command, which is neither in this project nor on the PATH. Run npm link in a clone of Shakedown, or set SHAKEDOWN_CLI to ${visible(join(PACKAGE_ROOT, "dist/src/cli/main.js"))}`,
      !isCollected(root, folder) &&
        `pytest's testpaths leave out ${visible(pathFrom(root, folder) || ".")}. Add it to them, or name it when you run pytest.`,
    ].filter((line) => typeof line === "string"),
};
