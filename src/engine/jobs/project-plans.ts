// The plans and regressions that a project keeps as files.

import { resolve } from "node:path";
import { readDocument } from "../base/document.js";
import { beginningOf } from "../base/file-start.js";
import { isObject, type JsonObject, objectOf } from "../base/json.js";
import { isAdvice, messageOf } from "../base/user-error.js";
import { MAX_PLAN_BYTES } from "../plan/plan.js";
import { filesUnder, MOST_SEARCHED, pathFrom, upTo } from "../project/files.js";
import { REGRESSION_FORMAT } from "./regression/format.js";

export interface PlanFile {
  /** From the project root. */
  file: string;
  isRegression: boolean;
  /** Where it looks like a plan, and cannot be read. */
  problem?: string;
}

const isJson = (path: string): boolean => /\.jsonc?$/i.test(path);

/** Other programs' files have a `target` or a `command` too, but not of these shapes. */
function isPlan({ format, target, command }: JsonObject): boolean {
  const hasOne = (value: unknown, fields: readonly string[]): boolean =>
    isObject(value) && fields.some((field) => field in value);
  return (
    format === REGRESSION_FORMAT ||
    hasOne(target, ["command", "url", "config", "server"]) ||
    hasOne(command, ["run", "shell"])
  );
}

/** `undefined` for a file that is neither. */
export function planFileAt(root: string, file: string): PlanFile | undefined {
  const path = resolve(root, file);
  // Saved as UTF-16, each letter has a zero beside it.
  const text = isJson(path) ? beginningOf(path, MAX_PLAN_BYTES).replaceAll("\0", "") : "";
  if (!/"(target|command)"\s*:\s*\{/.test(text)) return undefined;
  try {
    const document = objectOf(readDocument(path, file, MAX_PLAN_BYTES));
    return isPlan(document) ? { file, isRegression: document.format === REGRESSION_FORMAT } : undefined;
  } catch (error) {
    if (!isAdvice(error)) throw error;
    return /"(scenarios|faults)"\s*:/.test(text) ? { file, isRegression: false, problem: messageOf(error) } : undefined;
  }
}

/** `isCut`: the project has more files than are looked through. */
export function planFilesIn(root: string): { files: PlanFile[]; isCut: boolean } {
  const paths = upTo(filesUnder(root, true), MOST_SEARCHED);
  return {
    files: paths.filter(isJson).flatMap((path) => planFileAt(root, pathFrom(root, path)) ?? []),
    isCut: paths.length > MOST_SEARCHED,
  };
}
