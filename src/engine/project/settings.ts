// shakedown.json. A hook reads it, and has no time to load a schema library.
import { existsSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import { choices } from "../base/choices.js";
import { readDocument } from "../base/document.js";
import { isObject, stringifyJson } from "../base/json.js";
import { clip, quote } from "../base/quote.js";
import { UserError } from "../base/user-error.js";

export const SETTINGS_FILE = "shakedown.json";
const SETTINGS_VERSION = 1;
const FIELDS = ["$schema", "version", "sourceOfTruth"];
const EXAMPLE = '{"version": 1, "sourceOfTruth": ["openapi.yaml", "schemas/**/*.json"]}';

export interface Settings {
  /** Files, folders and globs, from the project root, with forward slashes. */
  sourceOfTruth: string[];
}

function patternOf(given: unknown): string {
  const pattern = typeof given === "string" ? posix.normalize(given.trim().replaceAll("\\", "/")) : ".";
  if (pattern === "." || pattern === "./" || isAbsolute(pattern) || /^(\.\.(\/|$)|!|[a-z]:)/i.test(pattern)) {
    throw new UserError(
      `${SETTINGS_FILE}: ${clip(stringifyJson(given), 80)} in sourceOfTruth is not a file, folder or glob inside the project. Write it from the project root, as in ${EXAMPLE}.`,
    );
  }
  return pattern.replace(/\/$/, "");
}

export function readSettings(root: string): Settings {
  const path = join(root, SETTINGS_FILE);
  if (!existsSync(path)) return { sourceOfTruth: [] };
  const document = readDocument(path, SETTINGS_FILE, 1024 * 1024);
  if (!isObject(document)) throw new UserError(`${SETTINGS_FILE} must hold one object, such as ${EXAMPLE}.`);
  const { version = SETTINGS_VERSION, sourceOfTruth = [] } = document;
  if (version !== SETTINGS_VERSION) {
    throw new UserError(
      `${SETTINGS_FILE} has the version ${clip(stringifyJson(version), 40)}; this Shakedown reads ${SETTINGS_VERSION}. Correct it, or upgrade Shakedown.`,
    );
  }
  const unknown = Object.keys(document).find((field) => !FIELDS.includes(field));
  if (unknown !== undefined)
    throw new UserError(`${SETTINGS_FILE} has no field ${quote(unknown, 60)}. ${choices(unknown, FIELDS.slice(1))}`);
  if (!Array.isArray(sourceOfTruth))
    throw new UserError(`${SETTINGS_FILE}: sourceOfTruth must be a list, as in ${EXAMPLE}.`);
  return { sourceOfTruth: sourceOfTruth.map(patternOf) };
}
