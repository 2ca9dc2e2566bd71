import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readDocument } from "../base/document.js";
import { isObject, type JsonObject, objectOf } from "../base/json.js";
import { UserError } from "../base/user-error.js";
import { MAX_PLAN_BYTES } from "../plan/plan.js";
import { refuseSecrets } from "../plan/secrets.js";
import { pathFrom } from "../project/files.js";
import type { Workspace } from "../project/workspace.js";
import type { Planned, Source } from "../run/planned.js";
import { MANIFEST } from "./bundle/format.js";
import { JOB_KINDS } from "./list.js";
import { planKind } from "./plan/kind.js";

/** Reads what `plan` was given: a document, or a `file` whose top-level fields any others override. */
export async function loadPlanned(source: Source, workspace: Workspace): Promise<Planned> {
  const { file: given, ...inline } = source;
  const file = typeof given === "string" ? pathFromRoot(workspace, fileOf(workspace, given)) : undefined;
  const document = file === undefined ? inline : overridden(readObject(workspace, file), inline);
  const kind = JOB_KINDS.find((candidate) => candidate.recognises(document)) ?? planKind;
  const loaded = await kind.load(document, workspace, file);
  refuseSecrets([], inline);
  return { ...loaded, source: file === undefined ? inline : { ...inline, file } };
}

export function pathFromRoot({ root }: Workspace, path: string): string {
  return pathFrom(root, resolve(root, path)) || ".";
}

/** A bundle's folder stands for its manifest. */
function fileOf({ root }: Workspace, path: string): string {
  return existsSync(resolve(root, path, MANIFEST)) ? join(path, MANIFEST) : path;
}

function readObject({ root }: Workspace, file: string): JsonObject {
  if (/\.test\.mjs$|shakedown\/test_\w+\.py$/.test(file))
    throw new UserError(`${file} is a regression's test. Name the .json file beside it.`);
  if (/^f_\w{8}$/.test(file))
    throw new UserError(`${file} is a finding. Make a regression of it with regress, and name that file.`);
  if (/\.([cm]?[jt]s|py|sh|rb|jar|exe)$/.test(file)) {
    throw new UserError(
      `${file} is a program, not a plan. Give it as the target's command; on the command line, after --.`,
    );
  }
  const document = readDocument(resolve(root, file), file, MAX_PLAN_BYTES);
  if (!isObject(document))
    throw new UserError(
      `${file} must hold one JSON object, such as {"target": {"command": "node", "args": ["server.js"]}}.`,
    );
  return document;
}

function overridden(document: JsonObject, overrides: JsonObject): JsonObject {
  const merged = ["limits", "upstream"]
    .filter((field) => isObject(overrides[field]))
    .map((field) => [field, { ...objectOf(document[field]), ...objectOf(overrides[field]) }]);
  return { ...document, ...overrides, ...Object.fromEntries(merged) };
}
