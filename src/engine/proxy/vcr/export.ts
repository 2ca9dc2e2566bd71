import { jsonInPieces } from "../../base/json-pieces.js";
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
  writeUnlessThere(root, file, jsonInPieces(vcrOf(recording)), force);
  return file;
}
