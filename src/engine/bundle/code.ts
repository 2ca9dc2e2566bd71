// Which of the project's files a bundle carries: those that the case starts, what they import, and those named.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Case, isCommand } from "../investigation/case.js";
import { filesUnder, holdsCredentials, insideProject, isInside, pathFrom, upTo } from "../investigation/files.js";
import { ROOT_VARIABLE } from "../plan/variables.js";
import { Refusal } from "../refusal.js";
import type { Redactor } from "../secrets/redactor.js";
import { objectOf, parseJson } from "../text/json.js";
import { quote } from "../text/quote.js";
import type { Manifest } from "./format.js";

const MOST_FILES = 500;
const MOST_BYTES = 16 * 1024 * 1024;
const CODE = /\.([cm]?[jt]sx?|py|sh|rb|php|pl)$/;
const SUPPORT = /^(package\.json|tsconfig\.json|(vitest|vite|jest)\.config\.\w+)$/;
const ENDINGS = ["", ".js", ".mjs", ".cjs", ".ts", ".json", "/index.js", "/index.ts", ".py", "/__init__.py"];

export type CodeFile = Manifest["source"][number] & { bytes: Buffer };

export interface Code {
  files: CodeFile[];
  /** What was not copied, and why. */
  leftOut: string[];
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The programs and scripts among a case's words. Data that it names is not code, and is not taken unasked. */
function entriesOf(one: Case, root: string): string[] {
  const split = (line: unknown): string[] => String(line ?? "").split(/[\s;&|<>()"'=]+/);
  const { cwd = "." } = isCommand(one) ? one.command : one.target;
  const words = isCommand(one)
    ? (one.command.run ?? split(one.command.shell))
    : [...split(one.target.command), ...(one.target.args ?? []), ...(one.scenario?.observe?.command ?? [])];
  const folder = resolve(root, cwd.replace(ROOT_VARIABLE, root));
  const manifest = join(folder, "package.json");
  const scripted = words.some((word) => /^(npm|pnpm|yarn)$/.test(word)) && isFile(manifest);
  const scripts = scripted ? objectOf(objectOf(parseJson(readFileSync(manifest, "utf8"))).scripts) : {};
  return [...words, ...words.flatMap((word) => (Object.hasOwn(scripts, word) ? split(scripts[word]) : []))]
    .filter((word, index) => CODE.test(word) || (index === 0 && word.startsWith("./")))
    .map((word) => resolve(folder, word.replace(ROOT_VARIABLE, root)))
    .filter((path) => isInside(root, path) && isFile(path));
}

function importsOf(path: string, text: string): string[] {
  if (!CODE.test(path)) return [];
  const named = path.endsWith(".py")
    ? [...text.matchAll(/^\s*(?:from|import) +\.?([\w.]+)/gm)].map((match) => match[1]?.replaceAll(".", "/"))
    : [...text.matchAll(/\b(?:from|import|require|URL)\s*\(?\s*["'](\.\.?\/[^"'\n]+)["']/g)].map((match) => match[1]);
  return named.flatMap((name = "") => {
    const base = resolve(dirname(path), name);
    return [...ENDINGS.map((ending) => base + ending), base.replace(/js$/, "ts")].find(isFile) ?? [];
  });
}

/** The manifests and configs that apply to a file, from its folder up to the root. */
function supportOf(path: string, root: string): string[] {
  const folder = dirname(path);
  if (!isInside(root, folder) || folder === path) return [];
  const own = readdirSync(folder).flatMap((name) => (SUPPORT.test(name) ? join(folder, name) : []));
  return [...own.filter(isFile), ...supportOf(folder, root)];
}

export function codeOf(one: Case, names: readonly string[], root: string, redactor: Redactor): Code {
  const absent = names.find((name) => !existsSync(insideProject({ root }, name)));
  if (absent) throw new Refusal(`${quote(absent)} does not exist. Paths in files start at the project root.`);
  const chosen = [...names, ...((isCommand(one) && one.command.sources) || [])].flatMap((name) => {
    insideProject({ root }, name);
    return upTo(filesUnder(resolve(root, name)), MOST_FILES);
  });
  const queue = new Set([...entriesOf(one, root), ...chosen]);
  const code: Code = { files: [], leftOut: [] };
  let size = 0;
  for (const at of queue) {
    const path = pathFrom(root, at);
    if (path.split("/").includes("node_modules")) continue;
    if (!isInside(root, at) || !isInside(root, realpathSync(at))) {
      code.leftOut.push(`${path} leads out of the project`);
      continue;
    }
    const stats = statSync(at);
    size += stats.size;
    if (size > MOST_BYTES || code.files.length === MOST_FILES) {
      const limit = `${MOST_FILES} files or 16 MiB`;
      if (names.length > 0) throw new Refusal(`The code comes to more than ${limit}. Name fewer files.`);
      return { files: [], leftOut: [`the code, which is more than ${limit}`] };
    }
    const bytes = readFileSync(at);
    const text = bytes.toString();
    if (holdsCredentials(at) || redactor.text(text) !== text) {
      code.leftOut.push(`${path} may hold a credential`);
      continue;
    }
    const flags = {
      executable: (stats.mode & 0o100) > 0 || undefined,
      support: SUPPORT.test(basename(at)) || undefined,
    };
    code.files.push({ path, ...flags, bytes });
    for (const next of [...importsOf(at, text), ...supportOf(at, root)]) queue.add(next);
  }
  return code;
}
