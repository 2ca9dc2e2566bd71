import { resolve } from "node:path";
import { z } from "zod/v3";
import { readDocument } from "../base/document.js";
import {
  arrayOf,
  isObject,
  mapNumbers,
  mapStrings,
  objectOf,
  sha256,
  stringifyJson,
  stringOf,
  stringsIn,
} from "../base/json.js";
import { visible } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import { validate } from "../base/validate.js";
import { writeWhole } from "../base/write-file.js";
import type { ToolInfo } from "../model/mcp.js";
import { refuseNewer } from "../plan/plan.js";
import type { Redactor } from "../secrets/redactor.js";

const LOCK_VERSION = 1;
export const LOCK_KIND = "shakedown-lock";

/** What a server puts before the model. Its version is no part of it. */
export interface Contract {
  name: string;
  instructions?: string;
  tools: ToolInfo[];
}

const lockSchema = z
  .object({
    kind: z.literal(LOCK_KIND),
    version: z.literal(LOCK_VERSION),
    name: z.string(),
    instructions: z.string().optional(),
    tools: z.array(z.object({ name: z.string() }).passthrough()),
  })
  .strict();

/** From what a server said, as a run or a recording keeps it. */
export function contractOf(seen: { server?: unknown; instructions?: unknown; tools?: unknown }): Contract {
  const { instructions } = seen;
  const tools = arrayOf(seen.tools).filter((tool): tool is ToolInfo => isObject(tool) && typeof tool.name === "string");
  return {
    name: stringOf(objectOf(seen.server).name ?? ""),
    instructions: !instructions
      ? undefined
      : typeof instructions === "string"
        ? instructions
        : stringifyJson(instructions),
    tools: tools.toSorted((a, b) => Number(a.name > b.name) - Number(a.name < b.name)),
  };
}

const SEAL = / \[sha256 ([0-9a-f]{32})\]$/;

const hashOf = (text: string): string => sha256(text).slice(0, 32);

/** Redacts, and adds a hash to each text that this changed or that poses as sealed: no change may hide behind a redaction. */
export function sealed<T>(value: T, redactor: Redactor): T {
  return mapStrings(value, (text) => {
    const clean = redactor.text(text);
    return clean === text && !SEAL.test(text) ? text : `${clean} [sha256 ${hashOf(text)}]`;
  });
}

/**
 * What counts as a secret depends on the environment, and an older lock file has its large integers rounded. This
 * respells a sealed value as `contract` has it.
 */
export function spellingOf(contract: Contract): <T>(value: T) => T {
  const identity = (text: string): string => SEAL.exec(text)?.[1] ?? hashOf(text);
  const known = new Map([...new Set(stringsIn(contract))].map((text) => [identity(text), text]));
  const numbers = new Set<unknown>();
  mapNumbers(contract, (number) => numbers.add(number));
  const asLocked = (number: unknown): unknown =>
    !numbers.has(number) && numbers.has(Number(number)) ? Number(number) : number;
  return <T>(value: T) =>
    mapNumbers(
      mapStrings(value, (text) => known.get(identity(text)) ?? text),
      asLocked,
    ) as T;
}

export function readLock(root: string, file: string): Contract {
  const document = objectOf(readDocument(resolve(root, file), file));
  if (document.kind !== LOCK_KIND) {
    throw new UserError(
      `${file} is not a lock file: it has no "kind": "${LOCK_KIND}" at the top. Write one with: shakedown lock FILE -- COMMAND`,
    );
  }
  refuseNewer(document, LOCK_VERSION, file);
  const { name, instructions } = validate(lockSchema, document, `The lock file ${file}`);
  return contractOf({ server: { name }, instructions, tools: document.tools });
}

/** Hidden characters are written as escapes, so that a reviewer of the file sees them. */
export function writeLock(root: string, file: string, contract: Contract): void {
  const json = stringifyJson({ kind: LOCK_KIND, version: LOCK_VERSION, ...contract }, null, 2);
  writeWhole(resolve(root, file), file, `${json.split("\n").map(visible).join("\n")}\n`);
}
