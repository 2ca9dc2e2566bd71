// Which code a baseline ran, and what has changed since.

import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod/v3";
import { sha256 } from "../base/json.js";
import { firstFew, named } from "../base/quote.js";
import { filesUnder, holdsCredentials, pathFrom, upTo } from "./files.js";
import { askGit, commitOf, repositoryOf } from "./git.js";

const MOST_FILES = 300;
const MOST_LISTED = 8;
const LARGEST_HASHED = 16 * 1024 * 1024;

export const sourceSchema = z
  .object({
    /** With it, `files` are those that differed from this commit. */
    revision: z.string().optional(),
    /** The files and folders that were named. Their files count whether git tracks them or not. */
    named: z.array(z.string()).optional(),
    /** A hash for each path from the project root. */
    files: z.record(z.string()),
    /** What the baseline itself wrote, and so is no change to the source. */
    outputs: z.array(z.string()).optional(),
  })
  .strict();

export type Source = z.infer<typeof sourceSchema>;

export interface Place {
  root: string;
  storePath: string;
}

export interface SourceChange {
  /** Absent where the two cannot be compared. */
  changed?: boolean;
  files: string[];
  text: string;
}

/** Regressions, their tests and bundles are written after a baseline, and are not its source. */
function isOurs(path: string, { root, storePath }: Place): boolean {
  const begins = (file: string): boolean =>
    (statSync(file, { throwIfNoEntry: false })?.size ?? LARGEST_HASHED) < LARGEST_HASHED &&
    /^(\{\s*"format": "shakedown-|\/\/ Written by Shakedown)/.test(readFileSync(file, "latin1"));
  const inBundle = (folder: string): boolean =>
    folder.length > root.length && (begins(join(folder, "manifest.json")) || inBundle(dirname(folder)));
  try {
    return path.startsWith(storePath) || (/\.(json|test\.mjs)$/.test(path) && begins(path)) || inBundle(dirname(path));
  } catch {
    return false;
  }
}

function hashOf(path: string): string {
  try {
    const stats = statSync(path);
    // From the hash of a small file of credentials, they could be guessed.
    const readable = stats.isFile() && stats.size <= LARGEST_HASHED && !holdsCredentials(path);
    return sha256(readable ? readFileSync(path) : `${stats.size} ${stats.mtimeMs}`).slice(0, 16);
  } catch {
    return "absent";
  }
}

const pathsIn = (listing: string, repository: string, skip: number): string[] =>
  listing.split("\0").flatMap((entry) => (entry ? join(repository, entry.slice(skip)) : []));

/** The git revision with its uncommitted changes, and the named files. `undefined` with neither, or too many. */
export async function sourceOf(place: Place, names?: string[], git: boolean = true): Promise<Source | undefined> {
  const { root } = place;
  const repository = git ? await repositoryOf(root) : undefined;
  const [revision, status] = repository
    ? await Promise.all([
        commitOf(repository, "HEAD"),
        askGit(repository, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"),
      ])
    : [];
  if (revision ? status === undefined : !names) return undefined;
  try {
    const dirty = revision ? pathsIn(status ?? "", repository ?? root, 3) : [];
    const listed = (names ?? []).flatMap((name) => upTo(filesUnder(resolve(root, name)), MOST_FILES));
    const paths = [...dirty.filter((path) => !/(^|\/)node_modules(\/|$)/.test(pathFrom(root, path))), ...listed];
    if (paths.length > MOST_FILES) return undefined;
    const files = paths.filter((path) => !isOurs(path, place)).map((path) => [pathFrom(root, path), hashOf(path)]);
    return { revision, named: names, files: Object.fromEntries(files.sort()) };
  } catch {
    // A folder that cannot be read leaves the source unknown, which `changeSince` says.
    return undefined;
  }
}

/** The paths that differ from `then`. `undefined` where its revision is not here. */
export async function changedFiles(then: Source, place: Place): Promise<string[] | undefined> {
  const now = await sourceOf(place, then.named, then.revision !== undefined);
  if (!now || (then.revision && !now.revision)) return undefined;
  const paths = new Set([...Object.keys(then.files), ...Object.keys(now.files)]);
  if (then.revision && now.revision && then.revision !== now.revision) {
    const repository = (await repositoryOf(place.root)) ?? place.root;
    const base = await commitOf(repository, then.revision);
    const listing = base && (await askGit(repository, "diff-tree", "-r", "--name-only", "-z", base, now.revision));
    if (listing === undefined) return undefined;
    for (const path of pathsIn(listing, repository, 0)) if (!isOurs(path, place)) paths.add(pathFrom(place.root, path));
  }
  const differs = (path: string): boolean => then.files[path] !== hashOf(resolve(place.root, path));
  return [...paths].filter((path) => differs(path) && !then.outputs?.includes(path)).sort();
}

function list(paths: readonly string[]): string {
  return firstFew(paths.map(named), MOST_LISTED);
}

export async function changeSince(then: Source | undefined, place: Place): Promise<SourceChange> {
  const files = then && (await changedFiles(then, place));
  const at = then?.revision ? ` (${then.revision.slice(0, 10)})` : "";
  if (!files) {
    const why = then ? `its source${at} cannot be compared with this folder` : "it did not record its source";
    return { files: [], text: `What has changed since the baseline is unknown: ${why}.` };
  }
  if (files.length > 0) {
    const shown = files.map((path) => (existsSync(resolve(place.root, path)) ? path : `${path} (removed)`));
    return { changed: true, files: files.slice(0, 20), text: `Changed since the baseline${at}: ${list(shown)}.` };
  }
  const scope = then?.revision ? "what git does not ignore" : list(then?.named ?? []).replace(/^\.$/, "the project");
  const outputs = then?.outputs?.length ? `, apart from ${list(then.outputs)}, which the command writes` : "";
  return { changed: false, files, text: `Nothing has changed since the baseline${at} in ${scope}${outputs}.` };
}
