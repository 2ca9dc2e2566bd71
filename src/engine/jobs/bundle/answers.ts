// How the files of a case's `upstream` travel in a bundle: among its code.
import { posix } from "node:path";
import { textOfFile } from "../../base/document.js";
import type { Carried } from "../../model/plan.js";
import { harFileOf, openapiFileOf } from "../../plan/upstream/upstream.js";
import { ROOT_VARIABLE } from "../../project/files.js";
import { type Case, isCommand } from "../case.js";
import { type Bundle, bundledName } from "./format.js";

/** Their paths from the project root. */
export function answerFilesOf(one: Case): { har?: string; openapi?: string } {
  const { har, openapi } = (!isCommand(one) && one.upstream) || {};
  const fromRoot = (path?: string): string | undefined => path && posix.normalize(path.replace(ROOT_VARIABLE, "."));
  return { har: fromRoot(har), openapi: fromRoot(openapi) };
}

/** Those that the bundle has a copy of. */
export function unpackAnswers(one: Case, { contents }: Bundle): Carried {
  const { har = "", openapi = "" } = answerFilesOf(one);
  const [recorded, described] = [har, openapi].map((path) => {
    const bytes = contents.get(bundledName(path));
    return bytes && textOfFile(bytes, path);
  });
  return {
    harFile: recorded === undefined ? undefined : harFileOf(recorded, har),
    openapiFile: described === undefined ? undefined : openapiFileOf(described, openapi),
  };
}
