// An edit from a shell fires no edit hook, so the files themselves are looked at.
import { createHash } from "node:crypto";
import { createReadStream, existsSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { textOfFile } from "../base/document.js";
import type { Snapshot } from "../model/conversation.js";
import { checkoutOf, upTo } from "../project/files.js";
import { askGit } from "../project/git.js";
import { SETTINGS_FILE } from "../project/settings.js";
import type { Redactor } from "../secrets/redactor.js";
import { mayBeShown } from "./storable.js";

const MOST_SPECS = 2000;
const MOST_FILES = 50_000;
const NEWEST = 50;
/** Of one file's text, and of all together. A file past these is only hashed. */
const TEXT_BYTES = 256 * 1024;
const TEXTS_BYTES = 2 * 1024 * 1024;
const NEVER_ENTERED = /^(node_modules|\.git|\.shakedown)$/;
/** Where no git says what is ignored: what builds and test runs leave. */
const MADE = /^(\..+|node_modules|__pycache__|venv|dist|build|target|coverage|.+\.log)$/;

/** Tells the specification files by their paths from the root. An agent could edit the list, so that file is one. */
export function specMatcher(patterns: readonly string[]): (file: string) => boolean {
  const isGlobbed = picomatch(
    patterns.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true },
  );
  return (file) =>
    patterns.length > 0 &&
    (file === SETTINGS_FILE || isGlobbed(file) || patterns.some((one) => file === one || file.startsWith(`${one}/`)));
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** The files at or below a path from the root. It follows no link to a folder below that. */
function* filesAt(
  root: string,
  path: string,
  skipped: RegExp,
  depth: number = Number.POSITIVE_INFINITY,
): Generator<string> {
  const stats = statsOf(join(root, path));
  if (stats?.isFile()) yield path;
  if (!stats?.isDirectory() || depth === 0) return;
  try {
    for (const entry of readdirSync(join(root, path), { withFileTypes: true })) {
      const inner = path ? `${path}/${entry.name}` : entry.name;
      if (skipped.test(entry.name)) continue;
      if (entry.isFile()) yield inner;
      else yield* filesAt(root, inner, skipped, entry.isDirectory() ? depth - 1 : 0);
    }
  } catch {
    // A folder that cannot be read has no files to show.
  }
}

export function* specFiles(root: string, patterns: readonly string[]): Generator<string> {
  const isSpec = specMatcher(patterns);
  for (const pattern of patterns) {
    const isThere = statsOf(join(root, pattern)) !== undefined;
    const base = isThere ? pattern : picomatch.scan(pattern).base;
    for (const file of filesAt(root, base, NEVER_ENTERED)) if (isSpec(file)) yield file;
  }
}

async function specsOf(root: string, files: readonly string[], redactor: Redactor): Promise<Snapshot["specs"]> {
  const specs: Array<[string, Snapshot["specs"][string]]> = [];
  let room = TEXTS_BYTES;
  for (const file of files) {
    const [path, hash] = [join(root, file), createHash("sha256")];
    const size = statsOf(path)?.size ?? 0;
    let text: string | undefined;
    try {
      if (size > Math.min(TEXT_BYTES, room)) for await (const chunk of createReadStream(path)) hash.update(chunk);
      else {
        const bytes = readFileSync(path);
        hash.update(bytes);
        room -= size;
        if (mayBeShown(file)) text = redactor.traffic(textOfFile(bytes, file));
      }
    } catch {
      // It is no text, or cannot be read.
    }
    specs.push([file, { hash: hash.digest("hex"), text }]);
  }
  return Object.fromEntries(specs);
}

async function othersOf(root: string, isSpec: (file: string) => boolean): Promise<Snapshot["others"]> {
  const listed =
    checkoutOf(root) && (await askGit(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"));
  // Git lists a submodule, or a repository inside this one, as its folder alone.
  const isRepository = (file: string): boolean => file !== "" && existsSync(join(root, file, ".git"));
  const below = (folder: string): string[] => upTo(filesAt(root, folder.replace(/\/$/, ""), MADE), MOST_FILES);
  const files = listed ? listed.split("\0").flatMap((file) => (isRepository(file) ? below(file) : file)) : below("");
  if (files.length > MOST_FILES) return undefined;
  const stamps = files.flatMap((file): Array<[string, [number, number]]> => {
    const stats =
      isSpec(file) || /(^|\/)(node_modules|\.shakedown)\/|\.log$/.test(file) ? undefined : statsOf(join(root, file));
    // A file that was moved, or copied with its times, is new only by `ctime`.
    return stats?.isFile() ? [[file, [stats.ctimeMs, stats.size]]] : [];
  });
  stamps.sort(([a, [aTime]], [b, [bTime]]) => bTime - aTime || (a < b ? -1 : 1));
  return { count: stamps.length, newest: Object.fromEntries(stamps.slice(0, NEWEST)) };
}

export async function takeSnapshot(root: string, patterns: string[], redactor: Redactor): Promise<Snapshot> {
  const files = [...new Set([SETTINGS_FILE, ...upTo(specFiles(root, patterns), MOST_SPECS)])];
  return {
    patterns,
    specs: await specsOf(root, files, redactor),
    specsCut: files.length > MOST_SPECS + 1 || undefined,
    others: await othersOf(root, specMatcher(patterns)),
  };
}
