// The files at which a target's own code begins, as far as its command line tells. Where it does not tell, there are none:
// the hash of a launcher would stay the same while the server changed.

import { createRequire } from "node:module";
import { basename, delimiter, dirname, join, parse, resolve } from "node:path";
import { beginningOf, firstLineOf } from "../base/file-start.js";
import { objectOf, parseJson } from "../base/json.js";
import { programWordsOf } from "../plan/containment.js";
import { isLauncherName } from "../plan/title.js";
import { CONDUIT } from "../process/conduit.js";
import { findProgram, isProgram } from "../process/find-program.js";
import type { Command } from "../process/process-tree.js";
import { entriesOf } from "../project/entry-scripts.js";
import { isFile } from "../project/files.js";

export const LONGEST_SCRIPT: number = 16 * 1024 * 1024;
const MOST_SHELL_SCRIPTS = 4;

const INTERPRETERS = /^(tsx|ts-node|java|ruby|php|perl|dotnet|poetry|pipenv)$/;
/** What follows these is fetched. */
const FETCHERS = /^(npx|bunx|uvx|pipx)$/;
/** What these run is named in files of their own. */
const BUILD_TOOLS = /^(g?make|just|task|rake|mvnw?|gradlew?|sbt|lein|swift|mix|bazel|nix|stack|cabal|zig|composer)$/;
/** Their value is a word of its own. */
const NODE_OPTIONS = /^(-r|-C|--(import|require|(experimental-)?loader|conditions|env-file(-if-exists)?))$/;

type Place = Pick<Command, "cwd" | "env">;

export const programName = (word: string): string => basename(word).replace(/\.(exe|cmd)$/i, "");

const isRunner = (name: string): boolean =>
  isLauncherName(name) || [INTERPRETERS, FETCHERS, BUILD_TOOLS, CONDUIT].some((names) => names.test(name));

function installedBin(name: string, cwd: string): string | undefined {
  const folder = join(cwd, "node_modules", name);
  const { bin } = objectOf(parseJson(beginningOf(join(folder, "package.json"), LONGEST_SCRIPT)));
  const own = Object.values(typeof bin === "string" ? { bin } : objectOf(bin)).map((file) =>
    join(folder, String(file)),
  );
  return [join(cwd, "node_modules/.bin", name), ...(own.length === 1 ? own : [])].find(isFile);
}

function nodeEntry(args: readonly string[], cwd: string): string | undefined {
  const word = args.find((one, at) => !one.startsWith("-") && !NODE_OPTIONS.test(args[at - 1] ?? ""));
  try {
    return word && createRequire(import.meta.url).resolve(resolve(cwd, word));
  } catch {
    return undefined;
  }
}

function pathOf(program: string, { cwd, env }: Place): string | undefined {
  const path = /[/\\]/.test(program) ? resolve(cwd, program) : findProgram(program, (env.PATH ?? "").split(delimiter));
  return path && isFile(path) ? path : undefined;
}

/** A program that is no interpreter: the server itself, or a wrapper such as `timeout` in front of it. */
function ownProgram([program = "", ...args]: readonly string[], scripts: string[], place: Place): string[] {
  const isValue = (at: number): boolean => /^-./.test(args[at - 1] ?? "") && args[at - 1] !== "--";
  const wrapped = args.findIndex((word) => isRunner(programName(word)));
  if (wrapped !== -1) return entriesIn(args.slice(wrapped), place);
  // A bridge to a server that runs elsewhere.
  if (args.some((word, at) => /^(https?|wss?):\/\//.test(word) && !isValue(at))) return [];
  const path = pathOf(program, place);
  const further = args
    .flatMap((word, at) => (word.includes("/") && !isValue(at) ? resolve(place.cwd, word) : []))
    .filter(isProgram);
  return path ? [path, ...further, ...scripts] : [];
}

function entriesIn(words: readonly string[], place: Place): string[] {
  const [program = "", ...args] = words;
  const { cwd } = place;
  const [name, first] = [programName(program), args.find((word) => !word.startsWith("-"))];
  if (CONDUIT.test(name) || BUILD_TOOLS.test(name)) return [];
  if (FETCHERS.test(name) || first === "dlx") {
    const bin = /^(npx|bunx)$/.test(name) && first && (INTERPRETERS.test(first) ? first : installedBin(first, cwd));
    return bin ? entriesIn([bin, ...args.slice(args.indexOf(first) + 1)], place) : [];
  }
  const archives = args.filter((word) => /\.(jar|dll|go)$/.test(word)).map((word) => resolve(cwd, word));
  const scripts = [...entriesOf({ words, cwd }, parse(cwd).root), ...archives.filter(isFile)];
  if (!isRunner(name)) return ownProgram(words, scripts, place);
  const module = args.includes("-m") ? args[args.indexOf("-m") + 1]?.replaceAll(".", "/") : undefined;
  if (module)
    return [cwd, join(cwd, "src")]
      .flatMap((at) => [`${module}.py`, `${module}/__main__.py`].map((file) => join(at, file)))
      .filter(isFile);
  if (name !== "node" || args.some((word) => /^(-e|-p|--eval)$/.test(word))) return scripts;
  const entry = nodeEntry(args, cwd);
  return entry ? [entry, ...scripts] : [];
}

const isShellScript = (path: string): boolean =>
  path.endsWith(".sh") || /^#!.*\b(ba|da|z|k)?sh\b/.test(firstLineOf(path));

/** What a shell script's last line runs, from the working directory or else from beside the script. */
function startedBy(script: string, place: Place, depth: number): string[] {
  const lines = beginningOf(script, LONGEST_SCRIPT).replaceAll("\\\n", " ").split("\n");
  const last = (lines.findLast((line) => !/^\s*(#|exit\b|$)/.test(line)) ?? "").replace(
    /\$\(dirname "?\$0"?\)/g,
    dirname(script),
  );
  const words = programWordsOf({ command: "sh", args: ["-c", last] });
  return (
    [place.cwd, dirname(script)]
      .map((cwd) => targetEntriesOf(words, { ...place, cwd }, depth + 1))
      .find((found) => found.length > 0) ?? []
  );
}

/** `words` are those behind `env` and a shell's `-c`. */
export function targetEntriesOf(words: readonly string[], place: Place, depth: number = 0): string[] {
  if (depth > MOST_SHELL_SCRIPTS) return [];
  const entries = entriesIn(words, place);
  const started = entries.filter(isShellScript).map((script) => startedBy(script, place, depth));
  return started.some((found) => found.length === 0) ? [] : [...entries, ...started.flat()];
}
