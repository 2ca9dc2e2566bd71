// From the text of a host's entry to the placeholders of a plan. What a host would pass on as it is keeps its
// spelling, and so its digest.
import { basename } from "node:path";
import { mapStrings, stringsIn } from "../base/json.js";
import { named } from "../base/quote.js";
import type { Environment, TargetInput } from "../model/plan.js";
import { safeEnvironment } from "../process/environment.js";
import { platform } from "../process/platform.js";
import type { Entry } from "../project/config/entry.js";
import type { Host } from "../project/config/hosts.js";
import { escapeSlots, placeholdersIn, replaceVariables } from "./placeholders.js";
import type { Variables } from "./variables.js";

/** The slots that a target may use. */
export const TARGET_SLOTS: readonly string[] = ["dir", "trial", "port"];

const SHELL = /^(ba|da|z|k|a)?sh(\.exe)?$/;
/** A bare variable. The first choice steps over one in braces. */
const BARE = /\$\{[^}]*\}|\$([A-Za-z_]\w*)/g;
/** What a host takes from its own settings, an extension or a file. */
const HOSTS_OWN = /\$\{(config|command|file|workspaceFolder):[^}]*\}|\{(file):[^}]*\}/;

/** Whether the argument at `index` is a shell's script, whose variables the shell fills. */
function isScript({ command = "", args = [] }: TargetInput, index: number): boolean {
  return SHELL.test(basename(command)) && /^-[a-z]*c$/.test(args[index - 1] ?? "");
}

/** An entry's target, with its command split, as its host would read it. */
export function asHostReads(target: TargetInput, host: Host | undefined, environment: Environment): Entry {
  const filled = host?.variables === "bare" ? withBareVariables(target, environment) : target;
  const literal = (text: string): string =>
    escapeSlots(
      // No host has our escape, and on Windows that backslash ends a folder's name.
      platform.pathSeparator === "\\" ? text.replaceAll("\\${", "${pathSeparator}${") : text,
      TARGET_SLOTS,
    );
  return { target: mapStrings(filled, literal), notes: unfilledNotes(filled, host) };
}

/** A `$X` that is not set stays text, as in the host. So does one that a shell fills with the same value. */
function withBareVariables(target: TargetInput, environment: Environment): TargetInput {
  const braced = (text: string, stays: (name: string) => boolean = () => false): string =>
    text.replace(BARE, (whole, name?: string) =>
      name && typeof environment[name] === "string" && !stays(name) ? `\${${name}}` : whole,
    );
  const { env = {}, headers = {}, args, ...rest } = target;
  const inValues = (given: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(given).map(([name, value]) => [name, braced(value)]));
  const reachesShell = (name: string): boolean =>
    name in env ? env[name] === `\${${name}}` : name in safeEnvironment(environment);
  return {
    ...mapStrings(rest, braced),
    args: args?.map((text, index) => braced(text, isScript(target, index) ? reachesShell : undefined)),
    env: inValues(env),
    headers: inValues(headers),
  };
}

/** Where text looks like a variable and is none. It names the place and not the text, which may be a password. */
function unfilledNotes(target: TargetInput, host: Host | undefined): string[] {
  const { command, args = [], env, headers, url, cwd } = target;
  const values = Object.entries({ ...env, ...headers }).map(([name, text]) => [named(name), text] as const);
  const words = Object.entries({ command, url, cwd, args: args.filter((_, at) => !isScript(target, at)).join(" ") });
  const where = (places: ReadonlyArray<readonly [string, string?]>, pattern: RegExp): string =>
    places.flatMap(([place, text]) => (pattern.test(text ?? "") ? place : [])).join(", ");
  const bare = host?.variables && where([...words, ...values], /(?<!\\)\$[A-Za-z_]/);
  const own = where([...words, ...values], HOSTS_OWN);
  const why = host?.variables === "bare" ? "is not set here, so it stays text" : "stays text";
  return [
    bare && `In ${bare}, a $NAME ${why}, as in ${host.name}.`,
    own && `In ${own}, the host fills in a setting or a file, which stays text here. Override it with \${NAME}.`,
  ].filter((line): line is string => Boolean(line));
}

/**
 * Fills the `${X}` in `args` that only the target's own `env` defines. A host leaves such a one to the program, and
 * `mcp-remote` and shells fill it from their environment.
 */
export function withOwnVariables(
  target: TargetInput & { args: string[]; env: Record<string, string> },
  host: Host | undefined,
  variables: Variables,
): { args: string[]; notes: string[] } {
  const filled = new Set<string>();
  const args = target.args.map((text, index) =>
    replaceVariables(text, ({ name, fallback }, written) => {
      const [own, ours] = [Object.hasOwn(target.env, name) ? target.env[name] : undefined, variables.get(name)];
      if (own === undefined || placeholdersIn(own).some((inner) => inner.name === name)) return written;
      const comesFromEnv = ours === undefined ? fallback === undefined : host?.variables === "none" && ours !== own;
      if (!comesFromEnv) return written;
      if (isScript(target, index)) return `\\${written}`;
      filled.add(`\${${name}}`);
      return own;
    }),
  );
  const note = `In args, ${[...filled].join(", ")} is filled from the target's env. A host leaves that to the program.`;
  return { args, notes: filled.size > 0 ? [note] : [] };
}

/** What is filled in here, and would reach the server as text from this host. `written` is the entry in its file. */
export function leniencyNotes(written: unknown, target: TargetInput, host: Host | undefined): string[] {
  const { command, args = [], cwd, env = {} } = target;
  const hasHome = [command, cwd, ...args].some((text) => /^~($|[/\\])/.test(text ?? ""));
  const scripts = args.filter((_, index) => isScript(target, index));
  const hasVariable = stringsIn(written).some(
    (text) =>
      !scripts.includes(text) &&
      [...text.matchAll(/\$\{(\w+)/g)].some(([, name = ""]) => !(args.includes(text) && name in env)),
  );
  return [
    host?.expandsHome === false && hasHome && `${host.name} does not expand ~, so there it is left to the program.`,
    host?.variables === "none" && hasVariable && `\${NAME} is filled here, but ${host.name} passes it on as text.`,
  ].filter((line) => typeof line === "string");
}
