import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { removeFolder } from "../process/remove-folder.js";
import type { Scratch } from "../process/scratch.js";

/** What a trial owns beside the target, and keeps across the target's restarts. */
export interface Resource {
  /** The placeholders that it gives a value. */
  slots: Record<string, string>;
  release(): void | Promise<void>;
}

/** `{{dir}}`, inside a folder that also takes the target's scratch home and our copies of its databases. */
export function scratchFolder(scratch: Scratch): Resource & { slots: { dir: string } } {
  const folder = scratch.newFolder();
  const dir = join(folder, "data");
  mkdirSync(dir);
  return { slots: { dir }, release: () => removeFolder(folder) };
}
