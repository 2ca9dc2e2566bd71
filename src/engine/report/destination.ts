import type { KeyObject } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { choices } from "../base/choices.js";
import { quote } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import { refuseUnwritable, writeWhole } from "../base/write-file.js";
import type { Workspace } from "../project/workspace.js";
import { FORMATS } from "./list.js";
import { CannotTell, type Format, type Report, type Sources } from "./report.js";

export interface Destination {
  format: string;
  /** As it was typed. */
  file: string;
  path: string;
}

export function formatNamed(name: string): () => Promise<Format> {
  const load = FORMATS.get(name);
  if (load) return load;
  throw new UserError(`There is no report format ${quote(name, 40)}. ${choices(name, [...FORMATS.keys()])}`);
}

/** Checks each `FORMAT=PATH`, so that no run is spent on a report that cannot be written. `inputs` and the key are kept safe. */
export function destinationsOf(
  given: readonly string[],
  { root, storePath }: Workspace,
  inputs: readonly string[] = [],
  keyFile?: string,
): Destination[] {
  const real = (file: string): string =>
    existsSync(resolve(root, file)) ? realpathSync(resolve(root, file)) : resolve(root, file);
  const taken = new Map(inputs.map((file) => [real(file), "a file that is to be run"]));
  if (keyFile !== undefined) taken.set(real(keyFile), "the key");
  for (const ending of ["", "-wal", "-shm"]) taken.set(real(storePath + ending), "the store");
  return given.map((text) => {
    const what = `--report ${quote(text)}`;
    const [, format, file] = /^([^=]+)=(.*[^/])$/s.exec(text) ?? [];
    if (!format || !file || file === "-")
      throw new UserError(
        `${what} is not FORMAT=PATH. Name a format and a file, as in --report junit=reports/junit.xml.`,
      );
    formatNamed(format);
    const path = real(file);
    if (taken.has(path)) throw new UserError(`${what} would overwrite ${taken.get(path)}. Choose another path.`);
    taken.set(path, `the ${format} report`);
    refuseUnwritable(path, "file", what);
    return { format, file, path };
  });
}

export async function render(report: Report, format: string, sources: Sources): Promise<string> {
  return (await formatNamed(format)()).render(report, sources);
}

/** The key of `--sign`, read before anything runs. `formats` are all that were asked for. */
export async function signingKeyFor(
  file: string | undefined,
  formats: readonly string[],
  root: string,
): Promise<KeyObject | undefined> {
  if (file === undefined) return undefined;
  if (!formats.includes("mcp-res")) throw new UserError("--sign signs an MCP-RES report. Add --report mcp-res=PATH.");
  return (await import("./mcp-res/keys.js")).readSigningKey(root, file);
}

export function sourcesOf({ root, existingStore: store, environment }: Workspace, signingKey?: KeyObject): Sources {
  return { root, store, environment, signingKey };
}

/** A format that refuses keeps no other from being written. Returns those that did, with their reasons. */
export async function writeReports(
  report: Report,
  destinations: readonly Destination[],
  sources: Sources,
): Promise<Array<Destination & { refusal: CannotTell }>> {
  const refused = [];
  for (const destination of destinations)
    try {
      writeWhole(destination.path, destination.file, await render(report, destination.format, sources));
    } catch (error) {
      if (!(error instanceof CannotTell)) throw error;
      refused.push({ ...destination, refusal: error });
    }
  return refused;
}
