// A regression's test for vitest or node:test.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { PACKAGE_ROOT, VERSION } from "../../base/version.js";
import { MARKER } from "../../process/process-table.js";
import { isInside, pathFrom } from "../../project/files.js";
import { manifestIn } from "./runner.js";
import type { TestFile, TestLanguage } from "./test-file.js";

const PACKAGE = "mcp-shakedown";

/** Whether a test in `folder` can import a package by its name. */
function isInstalled(name: string, folder: string): boolean {
  if (existsSync(join(folder, "node_modules", name)) || manifestIn(folder).name === name) return true;
  return dirname(folder) !== folder && isInstalled(name, dirname(folder));
}

const specifier = (folder: string, path: string): string => `./${pathFrom(folder, path)}`.replace(/^\.\/\.\./, "..");

/** A path only for a copy that is among the project's own files, and so is in every checkout. */
function libraryOf({ root, folder }: TestFile): string {
  const entry = join(PACKAGE_ROOT, "dist/src/index.js");
  const isVendored = isInside(root, entry) && !pathFrom(root, entry).split("/").includes("node_modules");
  return isVendored && !isInstalled(PACKAGE, folder) ? specifier(folder, entry) : PACKAGE;
}

export const jsTest: TestLanguage = {
  fileName: (name) => `${name}.test.mjs`,
  text(test) {
    const { root, folder, name, title, digest, runner, mayNest } = test;
    const note = mayNest
      ? "// Inside a trial it is skipped, or a command that runs all tests would start itself without end.\n"
      : "";
    const skip = mayNest ? `, skip: "${MARKER}" in process.env` : "";
    return `// Written by Shakedown. It starts the real target, and fails while the bug is there or cannot be tested.
import assert from "node:assert/strict";
import { test } from "${runner}";
import { verify } from ${JSON.stringify(libraryOf(test))};

${note}test(${JSON.stringify(title)}, { timeout: 600_000${skip} }, async () => {
  const result = await verify(new URL(${JSON.stringify(`./${name}.json`)}, import.meta.url), {
    cwd: new URL(${JSON.stringify(`${specifier(folder, root).replace(/\/$/, "")}/`)}, import.meta.url),
    // This approves exactly what the regression runs. After a change, review it with \`shakedown plan\` and pin the new digest.
    approve: "${digest}",
  });
  assert.equal(result.verdict, "not-reproduced", result.text);
});
`;
  },
  advice: (test) =>
    [
      test.runner === "vitest" &&
        !isInstalled("vitest", test.folder) &&
        "The test needs vitest, which this project lacks. Install it, or choose the runner node:test.",
      libraryOf(test) === PACKAGE &&
        !isInstalled(PACKAGE, test.folder) &&
        `The test imports ${PACKAGE}, which this project lacks. Run npm pack in a clone of Shakedown, and here: npm install --save-dev /path/to/${PACKAGE}-${VERSION}.tgz`,
    ].filter((line) => typeof line === "string"),
};
