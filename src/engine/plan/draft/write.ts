import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type JsonObject, stringifyJson } from "../../base/json.js";
import { messageOf, UserError } from "../../base/user-error.js";
import { PLAN_VERSION } from "../schema.js";
import type { Draft } from "./draft.js";

/** Writes drafted scenarios as a new plan file. One that exists is never overwritten. */
export function writeDraftPlan(
  root: string,
  file: string,
  { target, upstream }: JsonObject,
  drafts: readonly Draft[],
): void {
  const plan = { version: PLAN_VERSION, target, upstream, scenarios: drafts.map(({ scenario }) => scenario) };
  const path = resolve(root, file);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${stringifyJson(plan, null, 2)}\n`, { flag: "wx" });
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === "EEXIST";
    throw new UserError(
      `${file} ${exists ? "exists, and was left as it is" : `cannot be written: ${messageOf(error)}`}. Choose another file.`,
    );
  }
}
