// From a target as it was written to what is started or connected to: for trials, the proxy and lock files alike.
import { basename, resolve } from "node:path";
import { UserError } from "../base/user-error.js";
import type { Environment, Target } from "../model/plan.js";
import { CONDUIT } from "../process/conduit.js";
import { platform } from "../process/platform.js";
import type { Command } from "../process/process-tree.js";
import { expandHome } from "../project/config/user-folders.js";
import { isFile } from "../project/files.js";
import type { Endpoint } from "../protocol/http/client.js";
import { refusalOf } from "../protocol/http/gate.js";
import type { Redactor } from "../secrets/redactor.js";
import { fillText, type Lookup } from "./placeholders.js";
import { Variables } from "./variables.js";

/** The values of a target's `${NAME}`. Our environment comes before its `envFile`. */
export function variablesOf({ fileEnv }: Pick<Target, "fileEnv">, root: string, environment: Environment): Variables {
  return new Variables(root, { ...fileEnv, ...environment });
}

/** A target's command with its placeholders filled. `env` holds only what the target names. */
export function commandOf(
  { command, args, env, fileEnv, cwd, config, hostRules }: Target,
  lookup: Lookup,
  { root, variables }: { root: string; variables: Variables },
): (Command & { args: string[]; env: Record<string, string> }) | undefined {
  if (command === undefined) return undefined;
  // A variable that is only passed on stays unset where ours is.
  const given = Object.entries(env).filter(
    ([name, value]) => value !== `\${${name}:-}` || variables.get(name) !== undefined,
  );
  const own = Object.fromEntries(given.map(([name, value]) => [name, fillText(value, lookup)]));
  // Only a `~` that was written counts, and not one that a variable holds.
  const pathOf = (text: string): string =>
    text.startsWith("~") ? expandHome(fillText(text, lookup), variables.home) : fillText(text, lookup);
  const folder = resolve(root, pathOf(cwd));
  const program = pathOf(command);
  // To a program that works elsewhere, `~` is the home there. In a plan's own arguments, one alone may be anything.
  const isHere = hostRules?.expandsHome || !CONDUIT.test(basename(program));
  const mayBePath = (text: string): boolean => isHere && (text !== "~" || config !== undefined);
  // Hosts start a relative command from its cwd, and a plan's paths start at the root. The other is tried too.
  const places = (config === undefined ? [root, folder] : [folder, root]).map((start) => programIn(start, program));
  return {
    command: places.find(isFile) ?? places[0] ?? program,
    args: args.map((text) => (mayBePath(text) ? pathOf(text) : fillText(text, lookup))),
    cwd: folder,
    env: { ...fileEnv, ...(hostRules?.appendsPath ? afterPath(own, fileEnv.PATH ?? variables.get("PATH")) : own) },
  };
}

/** `env` with `usual` in front of its PATH. */
function afterPath(env: Record<string, string>, usual: string | undefined): Record<string, string> {
  const isWindows = platform.userFolders === "windows";
  const appended = ([name, value]: [string, string]): [string, string] =>
    usual && (isWindows ? name.toUpperCase() : name) === "PATH"
      ? ["PATH", [usual, value].join(isWindows ? ";" : ":")]
      : [name, value];
  return Object.fromEntries(Object.entries(env).map(appended));
}

/** A path is taken from `folder`. A bare name is left for PATH. */
export function programIn(folder: string, program: string): string {
  return /[/\\]/.test(program) ? resolve(folder, program) : program;
}

export interface EndpointOptions {
  /** What messages call the url. */
  name: string;
  /** Hosts named with --allow-remote. */
  allowRemote: readonly string[];
  redactor: Redactor;
}

export function headersOf(
  headers: Readonly<Record<string, string>> | undefined,
  lookup: Lookup,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers ?? {}).map(([name, value]) => [name.toLowerCase(), fillText(value, lookup)]),
  );
}

/** A target's url and headers with their placeholders filled. Refuses a url that we may not connect to. */
export function endpointOf(
  { url, headers }: { url?: string; headers?: Readonly<Record<string, string>> },
  lookup: Lookup,
  { name, allowRemote, redactor }: EndpointOptions,
): Endpoint | undefined {
  if (url === undefined) return undefined;
  const filled = fillText(url, lookup);
  const refusal = URL.canParse(filled)
    ? refusalOf(new URL(filled), allowRemote)
    : `${redactor.text(filled)} is not a URL. Correct it.`;
  if (refusal) throw new UserError(`Shakedown will not connect to ${name}: ${refusal}`);
  return { url: new URL(filled), headers: headersOf(headers, lookup), allowRemote };
}
