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

export type ScratchFolder = Resource & { slots: { dir: string } };

/** `{{dir}}`, inside a folder that also takes the target's scratch home and our copies of its databases. */
export function scratchFolder(scratch: Scratch, hasDiskView: boolean): ScratchFolder {
  const folder = scratch.newFolder();
  const dir = join(folder, "data");
  mkdirSync(dir);
  // A view of the disk is hundreds of folders, and removing them would hold up every other trial.
  return { slots: { dir }, release: () => (hasDiskView ? scratch.discard(folder) : removeFolder(folder)) };
}
