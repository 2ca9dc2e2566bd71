import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod/v3";
import { readDocument } from "../base/document.js";
import { objectOf } from "../base/json.js";
import { validate } from "../base/validate.js";
import { refuseNewer } from "../plan/plan.js";
import { ROOT_VARIABLE } from "../project/files.js";

export const ACCEPTED_FILE = "shakedown.accepted.json";
const VERSION = 1;

const acceptedSchema = z
  .object({
    version: z.literal(VERSION).optional(),
    accepted: z.array(
      z.object({ fingerprint: z.string().min(1), reason: z.string().trim().min(1, "needs a reason") }).passthrough(),
    ),
  })
  .strict();

/** The reason for each accepted fingerprint. The default file need not exist; one that a plan names must. */
export function readAccepted(root: string, named: string | undefined): Map<string, string> {
  const file = named?.replace(ROOT_VARIABLE, ".") ?? ACCEPTED_FILE;
  if (named === undefined && !existsSync(resolve(root, file))) return new Map();
  const document = readDocument(resolve(root, file), file);
  refuseNewer(objectOf(document), VERSION, file);
  return new Map(
    validate(acceptedSchema, document, file).accepted.map(({ fingerprint, reason }) => [fingerprint, reason]),
  );
}

const part = (text: string): string => text.replace(/[^\p{L}\p{N}_.@/-]+/gu, "_");

export function fingerprintOf(check: string, target: string, scenario: string | undefined, cause: string): string {
  return [check, part(target), scenario === undefined ? "*" : part(scenario), part(cause)].join(":");
}
