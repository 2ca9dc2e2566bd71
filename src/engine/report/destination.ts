import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { choices } from "../base/choices.js";
import { quote } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import { refuseUnwritable, writeWhole } from "../base/write-file.js";
import type { Workspace } from "../project/workspace.js";
import { FORMATS } from "./list.js";
import type { Format, Report, Sources } from "./report.js";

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

/** Checks each `FORMAT=PATH`, so that no run is spent on a report that cannot be written. `inputs` are kept safe. */
export function destinationsOf(
  given: readonly string[],
  { root, storePath }: Workspace,
  inputs: readonly string[] = [],
): Destination[] {
  const real = (file: string): string =>
    existsSync(resolve(root, file)) ? realpathSync(resolve(root, file)) : resolve(root, file);
  const taken = new Map(inputs.map((file) => [real(file), "a file that is to be run"]));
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

export async function writeReports(
  report: Report,
  destinations: readonly Destination[],
  sources: Sources,
): Promise<void> {
  for (const { format, file, path } of destinations) writeWhole(path, file, await render(report, format, sources));
}
