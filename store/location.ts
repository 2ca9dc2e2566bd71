import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { makePrivate, PRIVATE_FILE, PRIVATE_FOLDER } from "./private.js";

const FILE = "evidence.db";

/** Where the store lives. `chosen` (from --store or SHAKEDOWN_STORE) names a file, or a folder that exists. */
export function storePath(root: string, chosen: string | undefined): string {
  if (!chosen) return join(root, ".shakedown", FILE);
  const path = resolve(root, chosen);
  try {
    return statSync(path).isDirectory() ? join(path, FILE) : path;
  } catch {
    return path;
  }
}

/** Only a folder of our own is made private and to ignore itself: `--store` may point into one of the user's. */
export function makeFolder(folder: string): void {
  const made = mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER }) !== undefined;
  if (!made && basename(folder) !== ".shakedown") return;
  makePrivate(folder);
  const ignore = join(folder, ".gitignore");
  if (!existsSync(ignore)) writeFileSync(ignore, "*\n", { mode: PRIVATE_FILE });
}

/** Where `review` writes by default. In a folder of the user's it takes the store's name, so that it replaces no file of theirs. */
export function reviewPagePath(store: string): string {
  return store === storePath(dirname(dirname(store)), undefined)
    ? join(dirname(store), "review.html")
    : `${store}-review.html`;
}
