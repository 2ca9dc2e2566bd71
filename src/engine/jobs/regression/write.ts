import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../base/document.js";
import {
  canonical,
  isObject,
  type JsonObject,
  objectOf,
  parseExactJson,
  parseJson,
  sha256,
  stringifyJson,
  stringsIn,
} from "../../base/json.js";
import { messageOf, UserError } from "../../base/user-error.js";
import { storable, vaultAdvice } from "../../plan/storable.js";
import { insideProject } from "../../project/files.js";
import type { Workspace } from "../../project/workspace.js";
import type { Planned } from "../../run/planned.js";
import { loadPlanned, pathFromRoot } from "../load.js";
import { jsTest } from "./js-test.js";
import { firstTestFolder, isCollected } from "./pytest-config.js";
import { pythonTest } from "./python-test.js";
import { runnerOf } from "./runner.js";
import type { Runner, TestFile } from "./test-file.js";

const DEFAULT_FOLDER = "test/shakedown";

export interface Written {
  planned: Planned;
  file: string;
  test: string;
  /** What the project lacks for running the test. */
  advice: string[];
}

/** A regression that differs only in its baseline runs the same, and the one that is there is kept. */
function isSame(existing: string, text: string): boolean {
  const [a, b] = [existing, text].map(parseJson);
  const run = (document: unknown): string => canonical({ ...objectOf(document), baseline: undefined });
  return existing === text || (isObject(a) && isObject(b) && run(a) === run(b));
}

/** Of these files of the project, the one that holds this regression. */
export function fileWithRegression(
  workspace: Workspace,
  given: JsonObject,
  files: readonly string[],
): string | undefined {
  const json = stringifyJson(storable(given, workspace));
  return files.find((file) => isSame(readText(join(workspace.root, file), file), json));
}

/** Regressions stay together. Only the first goes elsewhere, where pytest would not find it. */
function defaultFolder(root: string, runner: Runner): string {
  const usual = join(root, DEFAULT_FOLDER);
  const tests = runner === "pytest" && !existsSync(usual) && !isCollected(root, usual) && firstTestFolder(root);
  return tests ? join(tests, "shakedown") : DEFAULT_FOLDER;
}

/** Writes a regression and its test. It never overwrites a file that differs: the name gets a suffix instead. */
export async function writeRegression(
  workspace: Workspace,
  given: JsonObject,
  title: string,
  chosenFolder?: string,
  chosenRunner?: Runner,
): Promise<Written> {
  const { root } = workspace;
  const { run, shell } = objectOf(given.command);
  const command = stringsIn([run, shell]).join(" ");
  const runner = chosenRunner ?? runnerOf(root, insideProject(workspace, chosenFolder ?? DEFAULT_FOLDER), command);
  const language = runner === "pytest" ? pythonTest : jsTest;
  const out = chosenFolder ?? defaultFolder(root, runner);
  const folder = insideProject(workspace, out);
  const regression = storable(given, workspace);
  const json = `${stringifyJson(regression, null, 2)}\n`;
  const { digest } = await loadPlanned(objectOf(parseExactJson(json)), workspace);
  const { config } = objectOf(regression.target);
  const slug = title
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 80);
  for (const name of [slug, `${slug}-${digest.slice(0, 8)}`, `${slug}-${sha256(String(Date.now())).slice(0, 8)}`]) {
    const test: TestFile = { root, folder, name, title, digest, runner, mayNest: regression.command !== undefined };
    const files = [
      [join(folder, `${name}.json`), json],
      [join(folder, language.fileName(name)), language.text(test)],
    ] as const;
    try {
      if (files.some(([path, text]) => existsSync(path) && !isSame(readFileSync(path, "utf8"), text))) continue;
      mkdirSync(folder, { recursive: true });
      for (const [path, text] of files) if (!existsSync(path)) writeFileSync(path, text, { flag: "wx" });
    } catch (error) {
      throw new UserError(
        `The regression cannot be written to ${out}: ${messageOf(error)}. Choose another folder with out.`,
      );
    }
    const [file = "", testPath = ""] = files.map(([path]) => pathFromRoot(workspace, path));
    const advice = [
      typeof config === "string" &&
        config.startsWith("~") &&
        `The target is an entry in ${config}, which others and CI do not have. Move it into the project's config before you commit the test.`,
      ...language.advice(test, workspace.environment),
      ...vaultAdvice(regression),
    ].filter((line) => typeof line === "string");
    return { planned: await loadPlanned({ file }, workspace), file, test: testPath, advice };
  }
  throw new UserError(
    `${out} already holds other files under this regression's names. Choose another folder with out.`,
  );
}
