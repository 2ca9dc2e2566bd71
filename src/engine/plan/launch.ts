// From a target as it was written to what is started or connected to: for trials, the proxy and lock files alike.
import { resolve } from "node:path";
import { UserError } from "../base/user-error.js";
import type { Environment, Target } from "../model/plan.js";
import type { Command } from "../process/process-tree.js";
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
  { command, args, env, fileEnv, cwd }: Target,
  lookup: Lookup,
  { root, variables }: { root: string; variables: Variables },
): (Command & { args: string[]; env: Record<string, string> }) | undefined {
  if (command === undefined) return undefined;
  // A variable that is only passed on stays unset where ours is.
  const given = Object.entries(env).filter(
    ([name, value]) => value !== `\${${name}:-}` || variables.get(name) !== undefined,
  );
  return {
    command: fillText(command, lookup),
    args: args.map((argument) => fillText(argument, lookup)),
    cwd: resolve(root, fillText(cwd, lookup)),
    env: { ...fileEnv, ...Object.fromEntries(given.map(([name, value]) => [name, fillText(value, lookup)])) },
  };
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
