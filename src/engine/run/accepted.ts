import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { z } from "zod/v3";
import { readDocument, readText } from "../base/document.js";
import { objectOf } from "../base/json.js";
import { maskTrialName } from "../base/mask.js";
import { validate } from "../base/validate.js";
import { writeWhole } from "../base/write-file.js";
import { EXTENTS, type Finding, type Harm, isWithin, worseOf } from "../model/finding.js";
import { refuseNewer } from "../plan/plan.js";
import { ROOT_VARIABLE } from "../project/files.js";

const ACCEPTED_FILE = "shakedown.accepted.json";
const VERSION = 1;

const entrySchema = z
  .object({
    fingerprint: z.string().min(1),
    reason: z.string().trim().min(1, "needs a reason"),
    /** The faults that showed it, where the fingerprint names none. A run without them cannot call it gone. */
    faults: z.array(z.string()).optional(),
    /** The worst that the entry covers. One without it covers every finding with its fingerprint. */
    upTo: z
      .object({
        level: z.enum(["error", "warning"]),
        extent: z.enum(EXTENTS).optional(),
        parts: z.array(z.string()).optional(),
      })
      .optional(),
  })
  .passthrough();

const acceptedSchema = z.object({ version: z.literal(VERSION).optional(), accepted: z.array(entrySchema) }).strict();

export type Accepted = z.infer<typeof entrySchema>;

export const acceptedFileOf = (named: string | undefined): string =>
  named?.replace(ROOT_VARIABLE, ".") ?? ACCEPTED_FILE;

/** The default file need not exist; one that a plan names must. */
export function readAccepted(root: string, named: string | undefined): Accepted[] {
  const file = acceptedFileOf(named);
  if (named === undefined && !existsSync(resolve(root, file))) return [];
  const document = readDocument(resolve(root, file), file);
  refuseNewer(objectOf(document), VERSION, file);
  return validate(acceptedSchema, document, file).accepted;
}

/** The reason why this harm is accepted, if an entry covers it. */
export function acceptanceOf(entries: readonly Accepted[], fingerprint: string, harm: Harm): string | undefined {
  return entries.findLast((entry) => entry.fingerprint === fingerprint && (!entry.upTo || isWithin(harm, entry.upTo)))
    ?.reason;
}

/** Whether the finding was accepted before this fault showed it too, so that its entry must not hide what the fault does. */
export function isAcceptedWithout(entries: readonly Accepted[], fingerprint: string, fault: string): boolean {
  const entry = entries.findLast((one) => one.fingerprint === fingerprint);
  return entry?.upTo !== undefined && !entry.faults?.includes(fault);
}

/**
 * Adds an entry that covers a finding and nothing worse, or widens the one that is there by just that much. The rest
 * of the file stays as it was written. Returns the file's name and the entry.
 */
export function addAccepted(
  root: string,
  named: string | undefined,
  finding: Finding,
  reason: string,
): { file: string; entry: Accepted } {
  const file = acceptedFileOf(named);
  const path = resolve(root, file);
  const exists = existsSync(path);
  const entries = exists ? readAccepted(root, named) : [];
  const index = entries.findLastIndex(({ fingerprint }) => fingerprint === finding.fingerprint);
  const earlier = entries[index];
  const needsFaults = finding.fault === undefined ? finding.cause === "plain" : finding.fault !== finding.cause;
  const faults = [...new Set([...(earlier?.faults ?? []), ...(needsFaults ? finding.faults : [])])];
  const entry = {
    ...earlier,
    fingerprint: finding.fingerprint,
    reason,
    faults: faults.length > 0 ? faults : undefined,
    upTo: earlier && !earlier.upTo ? undefined : worseOf(earlier?.upTo ?? finding, finding),
  };
  const text = exists ? readText(path, file) : `${JSON.stringify({ version: VERSION, accepted: [] }, null, 2)}\n`;
  const formattingOptions = {
    insertSpaces: !/^\t/m.test(text),
    tabSize: 2,
    eol: text.includes("\r\n") ? "\r\n" : "\n",
  };
  const { applyEdits, modify } = createRequire(import.meta.url)("jsonc-parser") as typeof import("jsonc-parser");
  writeWhole(path, file, applyEdits(text, modify(text, ["accepted", index], entry, { formattingOptions })));
  return { file, entry };
}

const part = (text: string): string => maskTrialName(text).replace(/[^\p{L}\p{N}_.@/-]+/gu, "_");

export function fingerprintOf(check: string, target: string, scenario: string | undefined, cause: string): string {
  return [check, part(target), scenario === undefined ? "*" : part(scenario), part(cause)].join(":");
}
