import { sha256 } from "../base/json.js";
import type { Call, FileChange, Source } from "../model/history.js";
import { decodeJson } from "../oracle/decoders/json.js";
import { isWholeLines } from "../oracle/inference/sources.js";
import { eachSource, type IsIgnored, readFiles } from "./files.js";

function formOf({ name, role, text, failed }: Source): FileChange["form"] {
  if (name.endsWith("/")) return "folder";
  if (role === "opaque" || failed) return "opaque";
  return !isWholeLines(text) && decodeJson(text) !== undefined ? "document" : "lines";
}

/** Whether a file that was one JSON value, or a database, is now something else. */
export function isTornDocument(dir: string, name: string): boolean {
  return readFiles(dir, name, () => false).sources.some((source) => formOf(source) !== "document");
}

/** Tells which files in a trial's folder have changed since it was made, whatever the observer is. */
export class FolderWatch {
  private readonly first: Map<string, { hash: string; length: number }>;

  constructor(
    private readonly dir: string,
    private readonly isIgnored: IsIgnored,
  ) {
    this.first = new Map();
    for (const { name, text } of eachSource(dir, dir, isIgnored))
      this.first.set(name, { hash: sha256(text), length: text.length });
  }

  changes(calls: ReadonlyArray<Pick<Call, "token" | "n">>): FileChange[] {
    const changed: FileChange[] = [];
    const left = new Set(this.first.keys());
    for (const source of eachSource(this.dir, this.dir, this.isIgnored)) {
      const { name, text, role } = source;
      const [was, hash] = [this.first.get(name), sha256(text)];
      left.delete(name);
      if (was?.hash === hash) continue;
      changed.push({
        name,
        hash,
        size: role === "opaque" ? Number.parseInt(text, 10) : text.length,
        existed: was !== undefined,
        form: formOf(source),
        appended: role === "data" && isWholeLines(text) && (!was || sha256(text.slice(0, was.length)) === was.hash),
        calls: calls.flatMap(({ token, n }) => (name.includes(token) || text.includes(token) ? n : [])),
      });
    }
    const gone = { size: 0, existed: true, form: "lines" as const, appended: false, calls: [] };
    return [...changed, ...[...left].map((name) => ({ name, ...gone }))];
  }
}
