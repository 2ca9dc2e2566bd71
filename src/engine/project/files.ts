import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { quote } from "../base/quote.js";
import { UserError } from "../base/user-error.js";

/** How the project root is written, so that a plan means the same in every checkout. */
export const ROOT_VARIABLE = "${workspaceFolder}";

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** The absolute form of a path that a tool was given. It must stay in the project, links resolved. */
export function insideProject({ root }: { root: string }, path: string): string {
  const real = (at: string): string =>
    existsSync(at) ? realpathSync(at) : join(real(dirname(at)), at.slice(dirname(at).length));
  const resolved = real(resolve(root, path));
  if (isInside(root, resolved)) return resolved;
  throw new UserError(`${quote(path)} is outside the project root ${root}. Choose a folder inside it.`);
}

export const pathFrom = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, "/");

export const holdsCredentials = (path: string): boolean => /^\.(env|npmrc|netrc)/.test(basename(path));

/** Whether a path from a document names something below whatever folder it is joined to. */
export function staysBelow(path: string): boolean {
  return !/^[a-z]:|\0/i.test(path) && path.split(/[/\\]/).every((part) => !["", ".", ".."].includes(part));
}

/** Of a project's files, so many are looked through for plans and lock files. */
export const MOST_SEARCHED = 20_000;

function entriesOf(folder: string, isSearch: boolean): Dirent[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    return isSearch && entries.some(({ name }) => ["pyvenv.cfg", "CACHEDIR.TAG"].includes(name)) ? [] : entries;
  } catch (error) {
    if (isSearch) return [];
    throw error;
  }
}

/**
 * The file at `path`, or the files below it in order. It follows no link below it and enters no tool's folder.
 * `isSearch`: it also passes over virtual environments, caches and folders that it cannot read.
 */
export function* filesUnder(path: string, isSearch: boolean = false): Generator<string> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile()) yield path;
  if (!stats?.isDirectory()) return;
  for (const entry of entriesOf(path, isSearch)) {
    if (entry.isSymbolicLink() || ["node_modules", ".git", ".shakedown"].includes(entry.name)) continue;
    yield* filesUnder(join(path, entry.name), isSearch);
  }
}

/** The first `most` items and one more, so that the caller can tell that there were too many. */
export function upTo<T>(items: Iterable<T>, most: number): T[] {
  const taken: T[] = [];
  for (const item of items) if (taken.push(item) > most) break;
  return taken;
}

/** The nearest folder, from `folder` up, that has a `.git`. It needs no git. */
export function checkoutOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder));
}
