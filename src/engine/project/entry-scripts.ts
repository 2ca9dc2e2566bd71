// Which of the project's files a command line runs, as far as reading can tell.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { objectOf, parseJson } from "../base/json.js";
import { isFile, isInside, pathFrom, ROOT_VARIABLE } from "./files.js";

const MOST_FOLLOWED = 100;
const CODE = /\.([cm]?[jt]sx?|py|sh|rb|php|pl)$/;
const ENDINGS = ["", ".js", ".mjs", ".cjs", ".ts", ".json", "/index.js", "/index.ts", ".py", "/__init__.py"];

/** A command line, literal arguments, or the one and then the others. */
export interface Start {
  line?: string;
  words?: readonly string[];
  cwd?: string;
}

/** The programs and scripts among the words. Data that it names is not code, and is not taken unasked. */
export function entriesOf({ line, words: given = [], cwd = "." }: Start, root: string): string[] {
  const split = (text: unknown): string[] => String(text).split(/[\s;&|<>()"'=]+/);
  const words = [...(line === undefined ? [] : split(line)), ...given];
  const folder = resolve(root, cwd.replace(ROOT_VARIABLE, root));
  const manifest = join(folder, "package.json");
  const scripted = words.some((word) => /^(npm|pnpm|yarn)$/.test(word)) && isFile(manifest);
  const scripts = scripted ? objectOf(objectOf(parseJson(readFileSync(manifest, "utf8"))).scripts) : {};
  return [...words, ...words.flatMap((word) => (Object.hasOwn(scripts, word) ? split(scripts[word]) : []))]
    .filter((word, index) => CODE.test(word) || (index === 0 && word.startsWith("./")))
    .map((word) => resolve(folder, word.replace(ROOT_VARIABLE, root)))
    .filter((path) => isInside(root, path) && isFile(path));
}

/** The paths of the modules that a Python file may import: in `from a import b`, `b` may be one too. */
function pythonModulesIn(text: string): string[] {
  return [...text.matchAll(/^\s*(?:from +(\.*)([\w.]*) +)?import +(\([^)]*|[\w., ]+)/gm)].flatMap(
    ([, dots = "", from = "", names = ""]) => {
      const up = "../".repeat(Math.max(0, dots.length - 1));
      const each = names.split(",").flatMap((name) => /[\w.]+/.exec(name)?.[0] ?? []);
      const modules = from ? [from, ...each.map((name) => `${from}.${name}`)] : each;
      return modules.map((module) => up + module.replaceAll(".", "/"));
    },
  );
}

/** What `#name` stands for, by the `imports` of the nearest package.json. */
function aliased(name: string, from: string): string[] {
  try {
    return [createRequire(from).resolve(name)];
  } catch {
    return [];
  }
}

export function importsOf(path: string, text: string): string[] {
  if (!CODE.test(path)) return [];
  const named = path.endsWith(".py")
    ? pythonModulesIn(text)
    : [...text.matchAll(/\b(?:from|import|require|URL)\s*\(?\s*["']((?:\.\.?\/|#)[^"'\n]+)["']/g)].map(
        (match) => match[1],
      );
  return named.flatMap((name = "") => {
    if (name.startsWith("#")) return aliased(name, path);
    const base = resolve(dirname(path), name);
    return [...ENDINGS.map((ending) => base + ending), base.replace(/js$/, "ts")].find(isFile) ?? [];
  });
}

/** The scripts and what they import, from the project root. `undefined` where there are none, or too many to tell. */
export function scriptsOf(start: Start, root: string): string[] | undefined {
  const own = (path: string): boolean => isInside(root, path) && !/(^|\/)node_modules\//.test(pathFrom(root, path));
  try {
    const found = new Set(entriesOf(start, root).filter(own));
    for (const path of found) {
      if (found.size > MOST_FOLLOWED) return undefined;
      const text = CODE.test(path) ? readFileSync(path, "utf8") : "";
      for (const next of importsOf(path, text).filter(own)) found.add(next);
    }
    return found.size > 0 ? [...found].map((path) => pathFrom(root, path)) : undefined;
  } catch {
    return undefined;
  }
}
