import { isUtf8 } from "node:buffer";
import { type Dirent, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { sha256 } from "../base/json.js";
import { Inconclusive } from "../model/event.js";
import type { Part } from "../model/history.js";

const MAX_FILES = 5000;
/** A larger file counts as opaque. */
const MAX_FILE_BYTES = 16 * 1024 * 1024;
const MAX_TOTAL_BYTES = 64 * 1024 * 1024;

const LOG = /(^|[/._-])(logs?|audit|debug|trace|journal|wal|stdout|stderr|telemetry|metrics)([/._-]|$)/i;
const TEMPORARY =
  /(^|[/._-])(te?mp\w*|bak|backups?|swp|lock(file)?|lck|pid|cache|pycache|shm|git)([/._-]|$)|\.(old|new|orig|part|partial|prev|next)(\.|$)|~$|\.\w+\.(?=[\da-f-]*\d)[\da-f-]{4,}$/i;

/** What a file is for, by its path inside `{{dir}}`. */
export function roleByName(path: string): Part["role"] {
  return TEMPORARY.test(path) ? "temporary" : LOG.test(path) ? "log" : "data";
}

/** The entries below a folder, as paths from `dir`. Links are listed and not followed. */
export function walk(dir: string, start: string = dir): Array<{ path: string; entry: Dirent }> {
  const found: Array<{ path: string; entry: Dirent }> = [];
  const folders = [start];
  for (const folder of folders) {
    for (const entry of unlessGone(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      found.push({ path: relative(dir, join(folder, entry.name)).replaceAll(sep, "/"), entry });
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
    }
    if (found.length > MAX_FILES)
      throw new Inconclusive(`{{dir}} holds more than ${MAX_FILES} files. Name fewer in observe.files.`);
  }
  return found.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/**
 * Reads a file or a folder in `dir`. A file that the plan names (as `start`, or in `own`) is data, whatever
 * it is called. What does not exist is an empty state.
 */
export function readFiles(dir: string, start: string, own: (path: string) => boolean): Part[] {
  const real = unlessGone(() => realpathSync(start));
  if (real === undefined) return [];
  if (real !== dir && !real.startsWith(dir + sep))
    throw new Inconclusive("observe.files leads out of {{dir}} through a link.");
  const isFolder = lstatSync(real).isDirectory();
  const paths = isFolder ? walk(dir, real).map(({ path }) => path) : [relative(dir, real)];
  let total = 0;
  return paths.flatMap((path) => {
    const role = !isFolder || own(path) ? "data" : roleByName(relative(real, join(dir, path)));
    const part = unlessGone(() => readPart(dir, path, role));
    total += part?.text.length ?? 0;
    if (total > MAX_TOTAL_BYTES)
      throw new Inconclusive("The files in {{dir}} hold more than 64 MiB. Name fewer in observe.files.");
    return part ?? [];
  });
}

/** Differs whenever anything in `dir` has been written. Contents count too: two quick writes can have one time. */
export function stampOf(dir: string): string {
  return walk(dir)
    .map(
      ({ path }) =>
        `${path} ${stampOfFile(join(dir, path))} ${sha256(unlessGone(() => readPart(dir, path, "data"))?.text ?? "")}`,
    )
    .join("\n");
}

export function stampOfFile(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.ino} ${stats.mtimeMs}` : "";
}

function readPart(dir: string, name: string, role: Part["role"]): Part {
  const path = join(dir, name);
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return { name, role, text: `link to ${readlinkSync(path)}` };
  if (!stats.isFile()) return { name: stats.isDirectory() ? `${name}/` : name, role, text: "" };
  const bytes = stats.size > MAX_FILE_BYTES ? undefined : readFileSync(path);
  // A write that was cut short can end in the middle of a character.
  const isText =
    bytes && !bytes.includes(0) && [0, 1, 2, 3].some((cut) => isUtf8(bytes.subarray(0, bytes.length - cut)));
  if (isText) return { name, role, text: bytes.toString() };
  return {
    name,
    role: role === "data" ? "opaque" : role,
    text: `${stats.size} bytes${bytes ? `, sha256 ${sha256(bytes)}` : ""}`,
  };
}

/** The target may rename or remove a file while we read. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw new Inconclusive(`The state cannot be read from {{dir}}: ${message}`);
  }
}
