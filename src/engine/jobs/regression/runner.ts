// Which test runner a project uses.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type JsonObject, objectOf, parseJson } from "../../base/json.js";
import type { Runner } from "./test-file.js";

const PYTHON_FILE =
  /^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.(txt|in)|Pipfile|(uv|poetry)\.lock|tox\.ini|\.?pytest\.(ini|toml)|conftest\.py)$/;
const JS_RUNNER = /\b(vitest|jest|mocha|ava|tap|jasmine|(bun|deno) test)\b/;
const NODE_RUNNER = /\b(node|tsx)\b.*--test\b/;
const PYTEST = /\bpy\.?test\b/;

export const manifestIn = (folder: string): JsonObject =>
  existsSync(join(folder, "package.json"))
    ? objectOf(parseJson(readFileSync(join(folder, "package.json"), "utf8")))
    : {};

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/**
 * The runner of the regression's own command, or else the project's. A project whose regressions in `folder` have tests in
 * JavaScript keeps to that: its CI runs those.
 */
export function runnerOf(root: string, folder: string, command: string): Runner {
  if (/\bvitest\b|--test\b/.test(command) && !PYTEST.test(command))
    return NODE_RUNNER.test(command) ? "node:test" : "vitest";
  const { scripts, dependencies, devDependencies } = manifestIn(root);
  const script = String(objectOf(scripts).test);
  const inJs = NODE_RUNNER.test(script) ? "node:test" : "vitest";
  const tests = filesIn(folder);
  if (tests.some((name) => /^test_.*\.py$/.test(name))) return "pytest";
  if (tests.some((name) => name.endsWith(".test.mjs"))) return inJs;
  if (PYTEST.test(command)) return "pytest";
  const packages = Object.keys({ ...objectOf(dependencies), ...objectOf(devDependencies) });
  const hasJsRunner = inJs === "node:test" || [script, ...packages].some((text) => JS_RUNNER.test(text));
  return !hasJsRunner && filesIn(root).some((name) => PYTHON_FILE.test(name)) ? "pytest" : inJs;
}
