import { isUtf8 } from "node:buffer";
import {
  closeSync,
  type Dirent,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
} from "node:fs";
import { dirname, join, posix, relative, resolve, sep } from "node:path";
import { FOLDER_LIMITS } from "../base/folder-limits.js";
import { sha256 } from "../base/json.js";
import { messageOf } from "../base/user-error.js";
import { Inconclusive } from "../model/event.js";
import type { Source } from "../model/history.js";
import { csvDelimiterOf, decodeCsv } from "../oracle/decoders/csv.js";
import { decodeText } from "../oracle/decoders/text.js";
import { type Path, pathOfSource } from "../oracle/path.js";
import type { Reading } from "./observer.js";
import { below, originalOf, outerPlacesOf, pathIn } from "./outer-places.js";
import { isSqlite, readSqlite, SIDECARS, stampOfFile } from "./sqlite.js";

/** A larger file counts as opaque. */
const MAX_FILE_BYTES = 32 * 1024 * 1024;

export type IsIgnored = (path: Path) => boolean;

/** The entries below a folder, by their names in the state. Links are listed and not followed. */
export function walk(dir: string, start: string, isIgnored: IsIgnored): Array<{ path: string; entry: Dirent }> {
  const found: Array<{ path: string; entry: Dirent }> = [];
  const { places, hidden } = outerPlacesOf(dir);
  const outer = start === dir ? places.map(({ name, folder }) => ({ name, folder })) : [];
  const layer = places.find(({ name }) => name === "@disk")?.folder;
  const skipped = new Set([
    ...places.map(({ folder }) => folder),
    ...(layer ? hidden.map((path) => join(layer, path)) : []),
  ]);
  const folders = [{ name: below(dir, start) ?? "", folder: start }, ...outer];
  for (const { name, folder } of folders) {
    for (const entry of unlessGone(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const [path, inner] = [posix.join(name, entry.name), join(folder, entry.name)];
      if (isIgnored(pathOfSource(path)) || skipped.has(inner)) continue;
      found.push({ path, entry });
      if (entry.isDirectory()) folders.push({ name: path, folder: inner });
    }
    if (found.length > FOLDER_LIMITS.entries)
      throw new Inconclusive(
        `{{dir}} holds more than ${FOLDER_LIMITS.entries} files. Name those that are not state in observe.ignore.`,
      );
  }
  return found.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Each file and folder below `start`, one at a time. A database stands for the files that SQLite keeps beside it. */
export function* eachSource(dir: string, start: string, isIgnored: IsIgnored): Generator<Source> {
  const belongsToDatabase = (path: string): boolean =>
    SIDECARS.some(
      (ending) =>
        path.endsWith(ending) && unlessGone(() => isDatabase(pathIn(dir, path.slice(0, -ending.length)), true)),
    );
  for (const { path, entry } of walk(dir, start, isIgnored)) {
    // A write to the disk copies the folders above it.
    if (entry.isDirectory() && originalOf(dir, path)) continue;
    const source = belongsToDatabase(path) ? undefined : unlessGone(() => readSource(dir, path));
    if (source) yield source;
  }
}

/** The state as a file or a folder in `dir`. What does not exist is an empty state. */
export function readFiles(dir: string, files: string, isIgnored: IsIgnored): Reading {
  const isOuter = /^[~@]/.test(files) && pathIn(dir, files) !== join(dir, files);
  const real = unlessGone(() =>
    isOuter ? lstatSync(pathIn(dir, files)) && pathIn(dir, files) : realpathSync(resolve(dir, files)),
  );
  if (real === undefined) return { sources: [], asJson: () => undefined };
  if (!isOuter && real !== dir && !real.startsWith(dir + sep))
    throw new Inconclusive("observe.files leads out of {{dir}} through a link.");
  if (isOuter || !lstatSync(real).isDirectory()) {
    const source = unlessGone(() => readSource(dir, isOuter ? files : relative(dir, real).replaceAll(sep, "/")));
    return { sources: source ? [source] : [], asJson: () => source && valueOfFile(source) };
  }
  const sources: Source[] = [];
  let total = 0;
  for (const source of eachSource(dir, real, isIgnored)) {
    total += source.text.length;
    if (total > FOLDER_LIMITS.bytes)
      throw new Inconclusive(`The files in {{dir}} hold more than ${FOLDER_LIMITS.size}. Name fewer in observe.files.`);
    sources.push(source);
  }
  const decodable = sources.filter(({ name, role }) => role === "data" && !name.endsWith("/"));
  return { sources, asJson: () => Object.fromEntries(decodable.map((source) => [source.name, valueOfFile(source)])) };
}

function valueOfFile({ text }: Source): unknown {
  const { format, records } = decodeText(text);
  if (format !== "text") return format === "json" ? records[0] : records;
  const delimiter = csvDelimiterOf([text]);
  return delimiter ? decodeCsv(text, delimiter) : text;
}

/** `orEmpty`: SQLite makes its journal before it has written the database's first page. */
function isDatabase(path: string, orEmpty: boolean = false): boolean {
  if (!lstatSync(path).isFile()) return false;
  const [file, start] = [openSync(path, "r"), Buffer.alloc(16)];
  try {
    return readSync(file, start) === 0 ? orEmpty : isSqlite(start);
  } finally {
    closeSync(file);
  }
}

function readSource(dir: string, name: string): Source {
  const path = pathIn(dir, name);
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return { name, role: "data", text: `link to ${readlinkSync(path)}` };
  if (!stats.isFile()) return { name: stats.isDirectory() ? `${name}/` : name, role: "data", text: "" };
  if (stats.size > MAX_FILE_BYTES) return { name, role: "opaque", text: `${stats.size} bytes, ${stampOfFile(path)}` };
  if (isDatabase(path)) {
    try {
      return { name, role: "data", text: readSqlite(path, dirname(dir)) };
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      const stamp = [path, `${path}-wal`].map(stampOfFile).join();
      if (code?.startsWith("SQLITE_ERROR")) return { name, role: "opaque", text: `${stats.size} bytes, ${stamp}` };
      // Any other error is ours, such as a full disk.
      if (!/^SQLITE_(CORRUPT|NOTADB)/.test(String(code))) throw error;
      return { name, role: "data", failed: true, text: `${name}: ${messageOf(error)}` };
    }
  }
  const bytes = readFileSync(path);
  // A write that was cut short can end in the middle of a character.
  const isText = !bytes.includes(0) && [0, 1, 2, 3].some((cut) => isUtf8(bytes.subarray(0, bytes.length - cut)));
  if (isText) return { name, role: "data", text: bytes.toString().replace(/^\uFEFF/, "") };
  return { name, role: "opaque", text: `${stats.size} bytes, sha256 ${sha256(bytes)}` };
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
