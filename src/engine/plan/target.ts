import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { readText } from "../base/document.js";
import { stringsIn } from "../base/json.js";
import { quote } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import type { Target, TargetInput } from "../model/plan.js";
import { readEntry } from "../project/config/entry.js";
import { findServer } from "../project/config/find.js";
import { behindProxy } from "../project/config/wrapped.js";
import { ROOT_VARIABLE } from "../project/files.js";
import { checkSlots, fillText, usesSlot } from "./placeholders.js";
import type { Variables } from "./variables.js";

export function resolveTarget(
  input: TargetInput,
  root: string,
  variables: Variables,
): { target: Target; notes: string[] } {
  const fromConfig = input.config !== undefined || input.server !== undefined || !(input.command || input.url);
  const config = input.config && fillText(input.config, (found) => variables.value(found));
  const found = fromConfig ? findServer(root, config, input.server) : undefined;
  const what = found ? `The server ${quote(found.server)} in ${found.config}` : "target";
  const entry = found ? readEntry(behindProxy(found.entry), what) : { target: {}, notes: [] };

  const base = splitCommand(entry.target, root);
  const own = splitCommand(input, root);
  const merged = { ...base, ...Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined)) };
  const envFile = merged.envFile && fillText(merged.envFile, (placeholder) => variables.value(placeholder));
  const target: Target = {
    ...merged,
    config: found?.config,
    server: found?.server,
    args: merged.args ?? [],
    env: { ...base.env, ...own.env },
    fileEnv: envFile
      ? (parseEnv(readText(resolve(root, envFile), `The envFile ${envFile}`)) as Record<string, string>)
      : {},
    cwd: merged.cwd === undefined || merged.cwd === ROOT_VARIABLE ? "." : merged.cwd,
    headers: { ...base.headers, ...own.headers },
  };
  checkTarget(target, what);
  return { target, notes: entry.notes };
}

function checkTarget(target: Target, what: string): void {
  const { command, url, args, env, cwd, headers, transport } = target;
  const written = [command, url, args, env, cwd, headers];
  checkSlots(written, what, command ? ["dir", "port"] : ["dir"]);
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
export function splitCommand(target: TargetInput, root: string): TargetInput {
  const command = target.command?.trim();
  const { args = [] } = target;
  if (!command) return target;
  const isFile = existsSync(resolve(root, command.replaceAll(ROOT_VARIABLE, root)));
  const words = args.length > 0 || isFile ? [command, ...args] : wordsOf(command);
  const wrapped = /^cmd(\.exe)?$/i.test(words[0] ?? "") && /^\/c$/i.test(words[1] ?? "") && words.length > 2;
  if (wrapped) return splitCommand({ ...target, command: words[2], args: words.slice(3) }, root);
  return { ...target, command: words[0] ?? command, args: words.length > 1 ? words.slice(1) : target.args };
}

function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}
