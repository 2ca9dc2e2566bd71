import { type BigIntStats, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { sha256 } from "../base/json.js";
import { walk } from "./files.js";
import { originalOf, pathIn } from "./outer-places.js";
import { SIDECARS } from "./sqlite.js";

/** A file's time may be too coarse to tell two writes apart, so one this recent is read again. */
const RECENT_MS = 50;
const MOST_BYTES_READ = 32 * 1024 * 1024;

interface Entry {
  stamp: string;
  content: string;
  isRecent: boolean;
}

function statsIn(dir: string): Array<{ path: string; stats: BigIntStats }> {
  return walk(dir, dir, () => false).flatMap(({ path }) => {
    const stats = lstatSync(pathIn(dir, path), { bigint: true, throwIfNoEntry: false });
    return stats ? { path, stats } : [];
  });
}

/** The path from `dir` of the file or folder with this inode; "" for `dir` itself. */
export function pathOfInode(dir: string, inode: string): string | undefined {
  if (String(lstatSync(dir, { bigint: true }).ino) === inode) return "";
  // To the target, its copy of a real file has the inode of that file.
  const isCopied = (path: string): boolean =>
    String(lstatSync(originalOf(dir, path) ?? dir, { bigint: true }).ino) === inode;
  return statsIn(dir).find(({ path, stats }) => String(stats.ino) === inode || isCopied(path))?.path;
}

/** Tells which files differ, byte for byte, from the look before: locks, journals and temporary files included. */
export class DiskWatch {
  private entries = new Map<string, Entry>();

  constructor(private readonly dir: string) {
    this.changes();
  }

  /** At the last look. */
  had(path: string): boolean {
    return this.entries.has(path);
  }

  changes(): string[] {
    const before = this.entries;
    // SQLite's readers write to its shared memory, which no restart depends on.
    const files = statsIn(this.dir).filter(({ path }) => !path.endsWith(SIDECARS[2] ?? ""));
    this.entries = new Map(files.map(({ path, stats }) => [path, this.entryOf(path, stats, before.get(path))]));
    const names = new Set([...this.entries.keys(), ...before.keys()]);
    return [...names].filter((name) => before.get(name)?.content !== this.entries.get(name)?.content);
  }

  private entryOf(path: string, stats: BigIntStats, known: Entry | undefined): Entry {
    const stamp = `${stats.size} ${stats.ino} ${stats.mtimeNs}`;
    if (known?.stamp === stamp && !known.isRecent) return known;
    const isRecent = Date.now() - Number(stats.mtimeMs) < RECENT_MS;
    try {
      if (stats.isSymbolicLink()) return { stamp, isRecent, content: readlinkSync(pathIn(this.dir, path)) };
      if (!stats.isFile()) return { stamp, isRecent, content: "folder" };
      if (stats.size <= MOST_BYTES_READ)
        return { stamp, isRecent, content: sha256(readFileSync(pathIn(this.dir, path))) };
    } catch {
      // It is gone already, or Windows has it locked.
    }
    return { stamp, isRecent, content: stamp };
  }
}
