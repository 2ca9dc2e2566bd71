// The files that are a target's own code, as far as its command line tells. An interpreter and packages are not.
import { createHash } from "node:crypto";
import { createReadStream, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, delimiter, dirname, join, parse, resolve } from "node:path";
import { objectOf, parseJson } from "../base/json.js";
import { quote } from "../base/quote.js";
import { messageOf } from "../base/user-error.js";
import type { HashedFile, TargetCode } from "../model/provenance.js";
import { programWordsOf } from "../plan/containment.js";
import { isLauncherName } from "../plan/title.js";
import { findProgram } from "../process/find-program.js";
import type { Command } from "../process/process-tree.js";
import { entriesOf, importsOf } from "../project/entry-scripts.js";
import { beginningOf, holdsCredentials, isFile, isInside, pathFrom } from "../project/files.js";

/** The nearest to the entry script are taken. An export lists them. */
const MOST_FILES = 128;
const LONGEST_SCRIPT = 16 * 1024 * 1024;

const INTERPRETERS = /^(tsx|ts-node|java|ruby|php|perl|dotnet|poetry|pipenv)$/;
/** What follows these is fetched, or is on another system. */
const FETCHERS = /^(npx|bunx|uvx|pipx|docker|podman|ssh)$/;

const programName = (word: string): string => basename(word).replace(/\.(exe|cmd)$/i, "");

function installedBin(name: string, cwd: string): string | undefined {
  const folder = join(cwd, "node_modules", name);
  const { bin } = objectOf(parseJson(beginningOf(join(folder, "package.json"), LONGEST_SCRIPT)));
  const own = Object.values(typeof bin === "string" ? { bin } : objectOf(bin)).map((file) =>
    join(folder, String(file)),
  );
  return [join(cwd, "node_modules/.bin", name), ...(own.length === 1 ? own : [])].find(isFile);
}

function nodeEntry(path: string): string[] {
  try {
    return [createRequire(import.meta.url).resolve(path)];
  } catch {
    return [];
  }
}

function entriesIn([program = "", ...args]: readonly string[], { cwd, env }: Command): string[] {
  const [name, first] = [programName(program), args.find((word) => !word.startsWith("-"))];
  if (FETCHERS.test(name) || first === "dlx") {
    const bin = /^(npx|bunx)$/.test(name) && first && (INTERPRETERS.test(first) ? first : installedBin(first, cwd));
    return bin ? entriesIn([bin, ...args.slice(args.indexOf(first) + 1)], { command: bin, args, cwd, env }) : [];
  }
  const archives = args.filter((word) => /\.(jar|dll|go)$/.test(word)).map((word) => resolve(cwd, word));
  const scripts = [...entriesOf({ words: [program, ...args], cwd }, parse(cwd).root), ...archives.filter(isFile)];
  if (!isLauncherName(name) && !INTERPRETERS.test(name)) {
    const path = /[/\\]/.test(program)
      ? resolve(cwd, program)
      : findProgram(program, (env.PATH ?? "").split(delimiter));
    return path && isFile(path) ? [path, ...scripts] : [];
  }
  const module = args.includes("-m") ? args[args.indexOf("-m") + 1]?.replaceAll(".", "/") : undefined;
  if (module)
    return [cwd, join(cwd, "src")]
      .flatMap((at) => [`${module}.py`, `${module}/__main__.py`].map((file) => join(at, file)))
      .filter(isFile);
  return name === "node" && first && !args.some((word) => /^(-e|-p|--eval)$/.test(word))
    ? [...nodeEntry(resolve(cwd, first)), ...scripts]
    : scripts;
}

/** With what they import by a relative path. */
function withImports(entries: readonly string[]): string[] {
  const found = new Set(entries.map((path) => realpathSync(path)));
  for (const path of found) {
    if (found.size >= MOST_FILES) break;
    // What a script names as a URL may be its data.
    for (const next of importsOf(path, beginningOf(path, LONGEST_SCRIPT)))
      if (/\.([cm]?[jt]sx?|py)$/.test(next)) found.add(realpathSync(next));
  }
  return [...found].filter((path) => !holdsCredentials(path) && statSync(path).size > 0).slice(0, MOST_FILES);
}

async function hashed(path: string, base: string): Promise<HashedFile> {
  const hash = createHash("sha256");
  for await (const piece of createReadStream(path)) hash.update(piece);
  return { name: pathFrom(base, path), bytes: statSync(path).size, sha256: hash.digest("hex") };
}

const stampOf = (path: string): string => {
  const { size, mtimeMs, ino } = statSync(path, { throwIfNoEntry: false }) ?? {};
  return `${size} ${mtimeMs} ${ino}`;
};

/** Hashes the code now. What it resolves to gives the result, unless a file has changed meanwhile. */
export async function hashTargetCode(command: Command | undefined): Promise<() => TargetCode> {
  if (!command) return () => ({ unknown: "The target is a URL, and the code behind it cannot be read." });
  try {
    const unwrapped = programWordsOf({ command: command.command, args: [...command.args] });
    // A shell's line that begins with a variable has the program among its further words.
    const words = unwrapped[0]?.startsWith("$") ? [command.command, ...command.args] : unwrapped;
    const paths = withImports(entriesIn(words, command)).sort();
    if (paths.length === 0)
      return () => ({
        unknown: `No file of the server's own is among what ${quote(programName(words[0] ?? ""), 40)} is given.`,
      });
    let base = dirname(paths[0] ?? "");
    while (!paths.every((path) => isInside(base, path)) && dirname(base) !== base) base = dirname(base);
    const stamps = paths.map(stampOf).join();
    const files = await Promise.all(paths.map((path) => hashed(path, base)));
    return () =>
      paths.map(stampOf).join() === stamps ? { files } : { unknown: "Its code was changed during the run." };
  } catch (error) {
    return () => ({
      unknown: `Its code cannot be read (${(error as NodeJS.ErrnoException).code ?? messageOf(error)}).`,
    });
  }
}
