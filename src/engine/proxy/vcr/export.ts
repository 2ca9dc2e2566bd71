import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { stringifyJson } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";
import { writeWhole } from "../../base/write-file.js";
import type { Recording } from "../../model/recording.js";
import { vcrOf } from "./write.js";

export interface VcrDestination {
  /** Default: the recording's name, with .vcr. */
  file?: string;
  /** Whether a file that exists is overwritten. */
  force?: boolean;
}

/** Writes a recording as a .vcr file, and returns the file's name. */
export function exportVcr(recording: Recording, root: string, { file: given, force }: VcrDestination): string {
  const file = given ?? `${recording.name.replace(/[^\w-]+/g, "-")}.vcr`;
  const path = resolve(root, file);
  if (existsSync(path) && !force)
    throw new UserError(`${file} exists, and was left as it is. Choose another file, or add --force.`);
  writeWhole(path, file, `${stringifyJson(vcrOf(recording), null, 2)}\n`);
  return file;
}
