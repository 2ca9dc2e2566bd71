import { stringifyJson } from "../../base/json.js";
import { writeUnlessThere } from "../../base/write-file.js";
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
  writeUnlessThere(root, file, `${stringifyJson(vcrOf(recording), null, 2)}\n`, force);
  return file;
}
