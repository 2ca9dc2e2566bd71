// A config outlives upgrades, and Node reports real paths, which package managers give a version and later remove.
import { readdirSync, realpathSync } from "node:fs";
import { basename, delimiter, isAbsolute, join, sep } from "node:path";
import { PACKAGE_ROOT } from "../../base/version.js";

/** A folder for one version, one revision of a snap, one shell of fnm, or one download of npx. */
const PASSING = /\d+\.\d+\.\d+|^\d+$|^fnm_multishells$|^_npx$/;

/** Where package managers keep a link to the version in use. */
const LINKS: ReadonlyArray<readonly [RegExp, string]> = [
  // Homebrew
  [/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/"],
  // fnm
  [/([/\\])node-versions[/\\][^/\\]+[/\\]installation/, "$1aliases$1default"],
  // pnpm
  [/\.pnpm[/\\][^/\\]+[/\\]node_modules[/\\]/, ""],
];

const passingFolders = (path: string): number => path.split(sep).filter((name) => PASSING.test(name)).length;

/** Whether an upgrade is likely to take this path away. */
export function isVersioned(path: string): boolean {
  return path.split(sep).some((name) => PASSING.test(name) && !/^\d+$/.test(name));
}

function realPath(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}

/** The path through each neighbour of its versioned folder, such as `current` (snap, Scoop) or `22` (mise). */
function throughNeighbours(path: string): string[] {
  const names = path.split(sep);
  const at = names.findLastIndex((name) => PASSING.test(name));
  if (at < 1) return [];
  try {
    const neighbours = readdirSync(names.slice(0, at).join(sep) + sep).sort();
    return neighbours.map((name) => names.with(at, name).join(sep));
  } catch {
    return [];
  }
}

/** Another path to the very same file, with fewer versions in it, where there is one. `searchPath` is the user's PATH. */
export function lastingPath(path: string, searchPath: string = ""): string {
  const real = realPath(path);
  if (real === undefined || passingFolders(path) === 0) return path;
  const candidates = [
    ...LINKS.map(([place, link]) => path.replace(place, link)),
    ...throughNeighbours(path),
    ...searchPath.split(delimiter).flatMap((folder) => (isAbsolute(folder) ? join(folder, basename(path)) : [])),
  ].filter((one) => !one.includes("fnm_multishells") && realPath(one) === real);
  const rank = (one: string): number => passingFolders(one) + (isVersioned(one) ? 1 : 0);
  return candidates.reduce((best, one) => (rank(one) < rank(best) ? one : best), path);
}

/** The words that start Shakedown. By path, because a host's PATH is rarely the terminal's, which is `searchPath`. */
export function shakedownWords(searchPath: string | undefined): string[] {
  return [lastingPath(process.execPath, searchPath), lastingPath(join(PACKAGE_ROOT, "dist/src/cli/main.js"))];
}
