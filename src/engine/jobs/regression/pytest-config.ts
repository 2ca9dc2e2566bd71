// Where a project's pytest looks for tests when it is given no path.
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import picomatch from "picomatch";
import { readDocument, readText } from "../../base/document.js";
import { objectOf, stringsIn } from "../../base/json.js";
import { isAdvice } from "../../base/user-error.js";
import { isInside, pathFrom } from "../../project/files.js";

/** In the order in which pytest tries them, each with the sections that it reads there. */
const CONFIGS = [
  ["pytest.toml", "pytest"],
  [".pytest.toml", "pytest"],
  ["pytest.ini", "pytest"],
  [".pytest.ini", "pytest"],
  ["pyproject.toml", "tool.pytest.ini_options"],
  ["pyproject.toml", "tool.pytest"],
  ["tox.ini", "pytest"],
  ["setup.cfg", "tool:pytest"],
] as const;

const wordsOf = (text: string): string[] => text.match(/\S+/g) ?? [];

/** `undefined` where the file has no such section. */
function testPathsIn(path: string, section: string): string[] | undefined {
  if (path.endsWith(".toml")) {
    const table = section.split(".").reduce((inner, key) => objectOf(inner)[key], readDocument(path, path));
    const { testpaths } = objectOf(table);
    if (table === undefined) return undefined;
    return typeof testpaths === "string" ? wordsOf(testpaths) : stringsIn(testpaths);
  }
  const sections = readText(path, path)
    .replace(/^[ \t]*[#;].*\n?/gm, "")
    .split(/^(?=\[)/m);
  const text = sections.find((one) => one.startsWith(`[${section}]`));
  return text === undefined ? undefined : wordsOf(/^testpaths[ \t]*[=:](.*(?:\n[ \t].*)*)/m.exec(text)?.[1] ?? "");
}

/** Empty where it looks everywhere. */
function testPathsOf(root: string): string[] {
  for (const [file, section] of CONFIGS) {
    try {
      const paths = testPathsIn(join(root, file), section);
      if (paths) return paths;
    } catch (error) {
      // A file that is missing or broken says nothing.
      if (!isAdvice(error)) throw error;
    }
  }
  return [];
}

export function isCollected(root: string, folder: string): boolean {
  const globs = testPathsOf(root).map((path) => pathFrom(root, resolve(root, path)));
  const covers = (glob: string): boolean => glob === "" || picomatch([glob, `${glob}/**`])(pathFrom(root, folder));
  return globs.length === 0 || globs.some(covers);
}

/** The first of the `testpaths` that is a folder of the project. */
export function firstTestFolder(root: string): string | undefined {
  return testPathsOf(root).find((path) => {
    const folder = resolve(root, path);
    return isInside(root, folder) && statSync(folder, { throwIfNoEntry: false })?.isDirectory();
  });
}
