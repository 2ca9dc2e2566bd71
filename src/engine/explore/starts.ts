// The ways of starting a server that are tried, and what a failed start or call suggests for the next.
import type { Plan, Target, TargetInput } from "../model/plan.js";
import { isSecretName } from "../secrets/names.js";
import { variablesNamedIn } from "./hints.js";
import { type Place, plannableArguments, scratchPathsOf } from "./scratch-paths.js";

/** What is laid over the plan's target, and the folders that `{{dir}}` must hold. */
export interface Start extends Pick<TargetInput, "args" | "env" | "cwd"> {
  folders: string[];
}

/**
 * With its data at scratch. On a copy-on-write disk, also as it was written, and in the project's root for a launcher
 * that looks there: hooks would not keep another program that it starts from the real data.
 */
export function startsOf({ target, containment }: Plan, place: Place): Start[] {
  const atScratch: Start = { ...scratchPathsOf(target, place), folders: [] };
  if (containment !== "namespace") return [atScratch];
  const asWritten: Start[] = atScratch.args || atScratch.env ? [{ folders: [] }] : [];
  const inProject = target.cwd === "." ? [atScratch, ...asWritten].map((start) => ({ ...start, cwd: "./" })) : [];
  return [atScratch, ...asWritten, ...inProject];
}

/** A credential is made up for each run. */
function valueFor(name: string): string {
  if (isSecretName(name)) return `\${${name}}`;
  if (/(URL|URI|ENDPOINT|BASE)$/.test(name)) return "https://api.example.invalid";
  if (/(HOST|DOMAIN|SITE|INSTANCE)$/.test(name)) return "api.example.invalid";
  if (/(DIR|DIRECTORY|FOLDER|ROOT|VAULT|VAULT_PATH|WORKSPACE)$/.test(name)) return "{{dir}}";
  if (/(PATH|FILE|DB)$/.test(name)) return /DB|SQLITE|DATABASE/.test(name) ? "{{dir}}/data.db" : "{{dir}}/data";
  return /EMAIL$/.test(name) ? "someone@example.invalid" : "example1";
}

/** The same start with what the complaint asks for. Absent where it asks for nothing new. `dir` is what `{{dir}}` was. */
export function amended(start: Start, target: Target, complaint: string, dir: string): Start | undefined {
  const set = { ...target.fileEnv, ...target.env, ...start.env };
  const names = variablesNamedIn(complaint)
    .filter((name) => !(name in set))
    .slice(0, 8);
  if (names.length > 0)
    return { ...start, env: { ...start.env, ...Object.fromEntries(names.map((name) => [name, valueFor(name)])) } };
  const args = start.args ?? plannableArguments(target.args);
  const [, marker] =
    /(?<![\w.])(\.[a-z]{3,12})\/?["'`]? (?:folder|directory|dir|config)/i.exec(complaint.replaceAll(dir, "")) ?? [];
  if (marker && !start.folders.includes(marker)) return { ...start, folders: [...start.folders, marker] };
  const wantsFolder =
    /\b(usage|provide|specify|required|at least one|no|outside)\b[^\n]{0,120}\b(director|folder|vault|path)/i.test(
      complaint,
    );
  return wantsFolder &&
    !/cannot find module|no such file/i.test(complaint) &&
    !args.some((word) => word.includes("{{dir}}"))
    ? { ...start, args: [...args, "{{dir}}"] }
    : undefined;
}
