import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { readText } from "../base/document.js";
import { stringsIn } from "../base/json.js";
import { firstFew, quote } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import type { Target, TargetInput } from "../model/plan.js";
import { type Entry, readEntry } from "../project/config/entry.js";
import { type FoundServer, findServer, originLines } from "../project/config/find.js";
import { expandHome } from "../project/config/user-folders.js";
import { behindProxy } from "../project/config/wrapped.js";
import { ROOT_VARIABLE } from "../project/files.js";
import { parseEnvFile } from "./env-file.js";
import { asHostReads, leniencyNotes, TARGET_SLOTS, withOwnVariables } from "./host-text.js";
import { checkSlots, fillText, usesSlot } from "./placeholders.js";
import { checkPrevious, previousOf } from "./previous.js";
import { checkStoreCommands } from "./store-commands.js";
import { Variables } from "./variables.js";

const MOST_LINES_NAMED = 10;

export interface ResolvedTarget {
  target: Target;
  /** What the review should mention. */
  notes: string[];
  /** Which config entry it is, where that could be in doubt. For replies that come without a review. */
  origin: string[];
}

export function resolveTarget(input: TargetInput, root: string, variables: Variables): ResolvedTarget {
  const { environment } = variables;
  const fromConfig = input.config !== undefined || input.server !== undefined || !(input.command || input.url);
  const config = input.config && fillText(input.config, (found) => variables.value(found));
  const found = fromConfig ? findServer(root, config, input.server, environment) : undefined;
  const what = found ? `The server ${quote(found.server)} in ${found.config}` : "target";
  const { target: base, notes } = found ? entryOf(found, what, root, variables) : { target: {}, notes: [] };

  const own = splitCommand(input, root, variables);
  const merged = { ...base, ...Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined)) };
  const file = readEnvFile(merged.envFile, root, variables);
  const host = found?.host;
  const written: Target = {
    ...merged,
    config: found?.config,
    server: found?.server,
    args: merged.args ?? [],
    env: { ...base.env, ...own.env },
    fileEnv: file.values,
    cwd: merged.cwd === undefined || merged.cwd === ROOT_VARIABLE ? "." : merged.cwd,
    headers: { ...base.headers, ...own.headers },
    // A PATH that the plan gives is the whole of it.
    hostRules: host && { expandsHome: host.expandsHome, appendsPath: host.appendsPath && !own.env?.PATH },
  };
  const filled = withOwnVariables(written, host, new Variables(root, { ...file.values, ...environment }));
  const previous = input.previous && splitCommand(input.previous, root, variables);
  const target = { ...written, args: filled.args, previous };
  checkTarget(target, what);
  checkPrevious(target);
  const older = previousOf(target);
  if (older) checkTarget(older, "target.previous");
  const appends = target.hostRules?.appendsPath && Object.keys(target.env).some((name) => /^path$/i.test(name));
  return {
    target,
    notes: [
      ...(found?.notes ?? []),
      ...notes,
      ...(appends ? [`The entry's PATH goes after the usual one, as in ${host?.name}.`] : []),
      ...filled.notes,
      ...file.notes,
    ],
    origin: found ? originLines(found, config !== undefined) : [],
  };
}

function entryOf({ entry, host }: FoundServer, what: string, root: string, variables: Variables): Entry {
  const written = behindProxy(entry);
  const read = readEntry(written, what, host);
  const split = splitCommand(read.target, root, variables);
  const { target, notes } = asHostReads(split, host, variables.environment);
  return { target, notes: [...read.notes, ...notes, ...leniencyNotes(written, split, host)] };
}

function readEnvFile(
  envFile: string | undefined,
  root: string,
  variables: Variables,
): { values: Record<string, string>; notes: string[] } {
  const name = envFile && fillText(envFile, (placeholder) => variables.value(placeholder));
  if (!name) return { values: {}, notes: [] };
  const text = readText(resolve(root, expandHome(name, variables.home)), `The envFile ${name}`);
  const { values, skipped } = parseEnvFile(text);
  const lines = firstFew(skipped, MOST_LINES_NAMED);
  const note = `These lines of ${envFile} are not NAME=value, and set nothing: ${lines}.`;
  return { values, notes: skipped.length > 0 ? [note] : [] };
}

function checkTarget(target: Target, what: string): void {
  const { command, url, args, env, cwd, headers, transport } = target;
  const written = [command, url, args, env, cwd, headers];
  checkSlots(written, what, command ? [...TARGET_SLOTS, "upstream"] : TARGET_SLOTS.filter((slot) => slot !== "port"));
  checkStoreCommands(target);
  const blank = stringsIn(written).flatMap(
    (text) => /<(?:YOUR|INSERT|ENTER|REPLACE)[\w -]*>|^<[A-Z][A-Z_ -]+>$/i.exec(text) ?? [],
  );
  const unfilled = blank.find((text) => /^<(your|insert|enter|replace)/i.test(text) || text === text.toUpperCase());
  if (unfilled) throw new UserError(`${what} still holds ${unfilled}. Replace it with \${NAME} and set that variable.`);
  if (transport && !url)
    throw new UserError(`${what} has the transport "${transport}" but no url. Add one, or remove the transport.`);
  if (url && !/^(https?:\/\/|\$\{)/i.test(url))
    throw new UserError(`${what}: the url must start with http:// or https://.`);
  if (usesSlot(url, "port") && !usesSlot([args, env], "port")) {
    throw new UserError(
      `${what}: the url has {{port}}, but the server is not told it. Put {{port}} in its args or env too.`,
    );
  }
  if (stringsIn(written).some((text) => text.includes("\0")))
    throw new UserError(`${what} holds a NUL character. Remove it.`);
}

/** Splits a command that contains its arguments, and unwraps `cmd /c`, which only Windows hosts need. */
export function splitCommand(
  target: TargetInput,
  root: string,
  variables: Variables = new Variables(root, {}),
): TargetInput {
  const command = target.command?.trim();
  const { args = [] } = target;
  if (!command) return target;
  const pathOf = (text: string): string =>
    expandHome(
      fillText(text, (found) => (found.kind === "variable" && (variables.get(found.name) ?? found.fallback)) || ""),
      variables.home,
    );
  const isFile = [".", target.cwd ?? "."].some((folder) => existsSync(resolve(root, pathOf(folder), pathOf(command))));
  const words = args.length > 0 || isFile ? [command, ...args] : wordsOf(command);
  const wrapped = /^cmd(\.exe)?$/i.test(words[0] ?? "") && /^\/c$/i.test(words[1] ?? "") && words.length > 2;
  if (wrapped) return splitCommand({ ...target, command: words[2], args: words.slice(3) }, root, variables);
  return { ...target, command: words[0] ?? command, args: words.length > 1 ? words.slice(1) : target.args };
}

function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}
