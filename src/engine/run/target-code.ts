// The files that are a target's own code, as far as its command line tells. An interpreter and packages are not.

import { createHash } from "node:crypto";
import { createReadStream, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { beginningOf } from "../base/file-start.js";
import { quote } from "../base/quote.js";
import { messageOf } from "../base/user-error.js";
import type { HashedFile, TargetCode } from "../model/provenance.js";
import { programWordsOf } from "../plan/containment.js";
import type { Command } from "../process/process-tree.js";
import { importsOf } from "../project/entry-scripts.js";
import { holdsCredentials, isInside, pathFrom } from "../project/files.js";
import { LONGEST_SCRIPT, programName, targetEntriesOf } from "./target-entries.js";

/** The nearest to the entry script are taken. An export lists them. */
const MOST_FILES = 128;

/** With what they import by a relative path. */
function withImports(entries: readonly string[]): string[] {
  const found = new Set(entries.map((path) => realpathSync(path)));
  for (const path of found) {
    if (found.size > MOST_FILES) break;
    // What a script names as a URL may be its data.
    for (const next of importsOf(path, beginningOf(path, LONGEST_SCRIPT)))
      if (/\.([cm]?[jt]sx?|py)$/.test(next)) found.add(realpathSync(next));
  }
  return [...found].filter((path) => !holdsCredentials(path) && statSync(path).size > 0);
}

async function hashed(path: string, base: string): Promise<HashedFile> {
  const hash = createHash("sha256");
  for await (const piece of createReadStream(path)) hash.update(piece);
  return { name: pathFrom(base, path), bytes: statSync(path).size, sha256: hash.digest("hex") };
}

const stampOf = (path: string): string => {
  const { size, mtimeMs, ino } = statSync(path, { throwIfNoEntry: false }) ?? {};
  return `${size} ${mtimeMs} ${ino}`;
};

/** Hashes the code now. What it resolves to gives the result, unless a file has changed meanwhile. */
export async function hashTargetCode(command: Command | undefined): Promise<() => TargetCode> {
  if (!command) return () => ({ unknown: "The target is a URL, and the code behind it cannot be read." });
  try {
    const unwrapped = programWordsOf({ command: command.command, args: [...command.args] });
    // A shell's line that begins with a variable has the program among its further words.
    const words = unwrapped[0]?.startsWith("$") ? [command.command, ...command.args] : unwrapped;
    const found = withImports(targetEntriesOf(words, command));
    const [paths, isCut] = [found.slice(0, MOST_FILES).sort(), found.length > MOST_FILES || undefined];
    if (paths.length === 0)
      return () => ({
        unknown: `The command line of ${quote(programName(words[0] ?? ""), 40)} does not show which files are the server's own.`,
      });
    let base = dirname(paths[0] ?? "");
    while (!paths.every((path) => isInside(base, path)) && dirname(base) !== base) base = dirname(base);
    const stamps = paths.map(stampOf).join();
    const files = await Promise.all(paths.map((path) => hashed(path, base)));
    return () =>
      paths.map(stampOf).join() === stamps ? { files, isCut } : { unknown: "Its code was changed during the run." };
  } catch (error) {
    return () => ({
      unknown: `Its code cannot be read (${(error as NodeJS.ErrnoException).code ?? messageOf(error)}).`,
    });
  }
}
