import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { objectOf, parseJson } from "../../base/json.js";
import { PACKAGE_ROOT } from "../../base/version.js";
import { MARKER } from "../../process/process-table.js";

export type Runner = "vitest" | "node:test";

const manifestIn = (folder: string): Record<string, unknown> =>
  existsSync(join(folder, "package.json"))
    ? objectOf(parseJson(readFileSync(join(folder, "package.json"), "utf8")))
    : {};

/** Vitest, unless the regression's command, or else the project's own test script, uses Node's runner. */
export function runnerOf(root: string, command: string = ""): Runner {
  const script = /\bvitest\b|--test\b/.test(command) ? command : String(objectOf(manifestIn(root).scripts).test);
  return /\b(node|tsx)\b.*--test\b/.test(script) ? "node:test" : "vitest";
}

/** Whether a test in `folder` can import a package by its name. */
export function isInstalled(name: string, folder: string): boolean {
  if (existsSync(join(folder, "node_modules", name)) || manifestIn(folder).name === name) return true;
  return dirname(folder) !== folder && isInstalled(name, dirname(folder));
}

export interface TestFile {
  root: string;
  /** Where the test will be, and the regression beside it. */
  folder: string;
  regression: string;
  title: string;
  digest: string;
  runner: Runner;
  /** The target is a command, which may be the very test run that this test is part of. */
  mayNest?: boolean;
}

export function testFileText({ root, folder, regression, title, digest, runner, mayNest }: TestFile): string {
  const from = (path: string): string => `./${relative(folder, path).replaceAll(sep, "/")}`.replace(/^\.\/\.\./, "..");
  const library = isInstalled("mcp-shakedown", folder)
    ? "mcp-shakedown"
    : from(join(PACKAGE_ROOT, "dist/src/index.js"));
  const note = mayNest
    ? "// Inside a trial it is skipped, or a command that runs all tests would start itself without end.\n"
    : "";
  const skip = mayNest ? `, skip: "${MARKER}" in process.env` : "";
  return `// Written by Shakedown. It starts the real target, and fails while the bug is there or cannot be tested.
import assert from "node:assert/strict";
import { test } from "${runner}";
import { verify } from ${JSON.stringify(library)};

${note}test(${JSON.stringify(title)}, { timeout: 600_000${skip} }, async () => {
  const result = await verify(new URL(${JSON.stringify(`./${regression}`)}, import.meta.url), {
    cwd: new URL(${JSON.stringify(`${from(root).replace(/\/$/, "")}/`)}, import.meta.url),
    // This approves exactly what the regression runs. After a change, review it with \`shakedown plan\` and pin the new digest.
    approve: "${digest}",
  });
  assert.equal(result.verdict, "not-reproduced", result.text);
});
`;
}
