// `target.template`: a folder that is read once, counts in the digest, and is copied into each trial's `{{dir}}`.
import { isUtf8 } from "node:buffer";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { FOLDER_LIMITS } from "../base/folder-limits.js";
import { canonical, sha256 } from "../base/json.js";
import { quote } from "../base/quote.js";
import { messageOf, UserError } from "../base/user-error.js";
import type { Template, TemplateEntry } from "../model/template.js";
import { isInside, pathFrom } from "../project/files.js";
import { checkSlots, fillText } from "./placeholders.js";
import type { Variables } from "./variables.js";

export function templateOf(entries: readonly TemplateEntry[], inProject: boolean): Template {
  const hashed = entries.map((entry) => (entry.kind === "file" ? { ...entry, bytes: sha256(entry.bytes) } : entry));
  return { hash: sha256(canonical(hashed)), inProject, entries: () => entries };
}

/** `written` starts at the project root. */
export function readTemplate(written: string, root: string, variables: Variables): Template {
  checkSlots(written, "target.template", []);
  const path = fillText(written, (found) => variables.value(found));
  const refusal = (problem: string): UserError => new UserError(`target.template ${quote(written)} ${problem}`);
  try {
    if (!statSync(resolve(root, path), { throwIfNoEntry: false })?.isDirectory())
      throw refusal("is not a folder. Its path starts at the project root.");
    const [folder, project] = [realpathSync.native(resolve(root, path)), realpathSync.native(root)];
    if (isInside(folder, project)) throw refusal("holds the whole project. Name a folder with the data alone.");
    return templateOf(entriesIn(folder, refusal), isInside(project, folder));
  } catch (error) {
    throw error instanceof UserError ? error : refusal(`cannot be read: ${messageOf(error)}`);
  }
}

function entriesIn(top: string, refusal: (problem: string) => UserError): TemplateEntry[] {
  const entries: TemplateEntry[] = [];
  const folders = [top];
  let size = 0;
  for (const folder of folders) {
    for (const name of readdirSync(folder).sort()) {
      const at = join(folder, name);
      const [path, stats] = [pathFrom(top, at), lstatSync(at)];
      size += stats.isFile() ? stats.size : 0;
      if (entries.length === FOLDER_LIMITS.entries || size > FOLDER_LIMITS.bytes)
        throw refusal(`holds more than ${FOLDER_LIMITS.entries} files or ${FOLDER_LIMITS.size}. Make it smaller.`);
      if (stats.isSymbolicLink()) {
        const end = endOf(existsSync(at) ? at : resolve(folder, readlinkSync(at)));
        if (!isInside(top, end))
          throw refusal(`has a link that leaves it: ${quote(path)}. Put a copy in the link's place.`);
        // An absolute link would lead from the copy back to the original.
        entries.push({ path, kind: "link", to: pathFrom(folder, end) || "." });
      } else if (stats.isDirectory()) {
        entries.push({ path, kind: "folder" });
        folders.push(at);
      } else if (stats.isFile()) {
        entries.push({ path, kind: "file", bytes: readFileSync(at), executable: (stats.mode & 0o100) > 0 });
      } else throw refusal(`holds ${quote(path)}, which is no file, folder or link. Remove it.`);
    }
  }
  return entries;
}

/** Where a path leads, as far as it exists. */
function endOf(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(endOf(dirname(path)), basename(path));
}

/** `dir` is empty. The copies can be written to, whatever the originals allow. */
export function copyTemplate({ entries }: Template, dir: string): void {
  for (const entry of entries()) {
    const at = join(dir, entry.path);
    if (entry.kind === "folder") mkdirSync(at);
    if (entry.kind === "file") writeFileSync(at, entry.bytes, { mode: entry.executable ? 0o755 : 0o644 });
  }
  // Windows asks whether a link leads to a folder, so what it leads to must be there.
  for (const entry of entries()) if (entry.kind === "link") symlinkSync(entry.to, join(dir, entry.path));
}

/** Its text files by path, in order, leaving out those that would take the total past `mostBytes`. */
export function textFilesOf({ entries }: Template, mostBytes: number = FOLDER_LIMITS.bytes): Record<string, string> {
  let left = mostBytes;
  return Object.fromEntries(
    entries().flatMap((entry) => {
      if (entry.kind !== "file" || entry.bytes.length > left || entry.bytes.includes(0) || !isUtf8(entry.bytes))
        return [];
      left -= entry.bytes.length;
      return [[entry.path, entry.bytes.toString()]];
    }),
  );
}
