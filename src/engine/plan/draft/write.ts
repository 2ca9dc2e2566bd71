import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type JsonObject, stringifyJson } from "../../base/json.js";
import { messageOf, UserError } from "../../base/user-error.js";
import type { ToolInfo } from "../../model/mcp.js";
import { PLAN_VERSION } from "../schema.js";
import { type Draft, draftScenarios } from "./draft.js";
import { draftsThatFit } from "./fit.js";

/** Writes a new plan file with the drafts that it can hold, and returns those. One that exists is never overwritten. */
export function writeDraftPlan(
  root: string,
  file: string,
  { target, upstream, confine }: JsonObject,
  tools: readonly ToolInfo[],
): Draft[] {
  const fields = { version: PLAN_VERSION, target, upstream, confine };
  const drafts = draftsThatFit(draftScenarios(tools), tools, fields);
  const plan = { ...fields, scenarios: drafts.map(({ scenario }) => scenario) };
  const path = resolve(root, file);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${stringifyJson(plan, null, 2)}\n`, { flag: "wx" });
    return drafts;
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === "EEXIST";
    throw new UserError(
      `${file} ${exists ? "exists, and was left as it is" : `cannot be written: ${messageOf(error)}`}. Choose another file.`,
    );
  }
}
