// Identifies all the code that a command line may run, where that can be done.
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Start, scriptsOf } from "./entry-scripts.js";
import { isInside, ROOT_VARIABLE } from "./files.js";
import { askGit, commitOf, repositoryOf } from "./git.js";
import type { Place } from "./source.js";

const MOST_UNTRACKED = 2000;
const RUNTIME = /^(node|deno|bun|python[\d.]*|ruby|php|perl|(ba|da|z)?sh|env)(\.exe)?$/;

/** The revision, and the uncommitted changes to tracked files. `undefined` outside git. */
export async function trackedCodeOf(root: string): Promise<Array<string | undefined> | undefined> {
  if (!(await repositoryOf(root))) return undefined;
  return Promise.all([commitOf(root, "HEAD"), askGit(root, "diff-index", "-p", "--full-index", "HEAD")]);
}

function reachesOutside({ line = "", words = [], cwd = "." }: Start, root: string, repository: string): boolean {
  const folder = resolve(root, cwd.replace(ROOT_VARIABLE, root));
  return [".", line, ...words]
    .flatMap((text) => [text, ...text.split(/[\s;&|<>()"'=]+/)])
    .map((word) => resolve(folder, word.replace(ROOT_VARIABLE, root)))
    .some(
      (path) => path !== repository && !isInside(repository, path) && !RUNTIME.test(basename(path)) && existsSync(path),
    );
}

/** Size and times of each file that git does not track, ignored ones too. `undefined` with a link, or too many. */
async function untrackedIn(repository: string, { root, storePath }: Place): Promise<string[] | undefined> {
  const listing = await askGit(repository, "ls-files", "--others", "--directory", "-z");
  if (listing === undefined) return undefined;
  const paths = listing.split("\0").flatMap((name) => (name ? resolve(repository, name) : []));
  const stamps: string[] = [];
  try {
    for (const path of paths) {
      if (path.startsWith(storePath) || dirname(path) === join(root, ".shakedown")) continue;
      const stats = lstatSync(path);
      if (stats.isSymbolicLink() || paths.length > MOST_UNTRACKED) return undefined;
      if (stats.isDirectory()) for (const name of readdirSync(path)) paths.push(join(path, name));
      else stamps.push(`${path} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`);
    }
  } catch {
    // A file went while we looked, or cannot be read.
    return undefined;
  }
  return stamps.sort();
}

/**
 * Beside `tracked`, what tells this code from any other. `undefined` where nothing can: outside git, with a changed
 * submodule, or where what is started is not the repository's own.
 */
export async function untrackedCodeOf(
  start: Start,
  tracked: Awaited<ReturnType<typeof trackedCodeOf>>,
  place: Place,
): Promise<string[] | undefined> {
  const [revision, changes] = tracked ?? [];
  if (!revision || changes === undefined || /^\+Subproject commit /m.test(changes)) return undefined;
  const repository = await repositoryOf(place.root);
  if (!repository || !scriptsOf(start, place.root) || reachesOutside(start, place.root, repository)) return undefined;
  return untrackedIn(repository, place);
}
