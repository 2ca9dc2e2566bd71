import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readEntry } from "../../plan/config/entry.js";
import { splitCommand } from "../../plan/target.js";
import { Refusal } from "../../refusal.js";
import { arrayOf, isObject, type JsonObject, objectOf } from "../../text/json.js";
import { PACKAGE_ROOT } from "../../version.js";

const URL_KEYS = ["url", "serverUrl", "httpUrl"];
const HTTP_KEYS = [...URL_KEYS, "headers", "http_headers", "env_http_headers", "bearer_token_env_var", "transport"];
const HEADER_VARIABLE = "SHAKEDOWN_HEADER_";

/** By path, because a host's PATH is rarely the terminal's. */
const SHAKEDOWN = [process.execPath, join(PACKAGE_ROOT, "dist/src/cli/main.js")];

/** An entry's command line, in any of the three forms that hosts use. */
function wordsOf({ command, args }: JsonObject): unknown[] {
  return isObject(command) ? [command.path, ...arrayOf(command.args)] : [command ?? [], arrayOf(args)].flat();
}

function withWords(entry: JsonObject, [command, ...args]: unknown[]): JsonObject {
  if (isObject(entry.command)) return { ...entry, command: { ...entry.command, path: command, args } };
  return Array.isArray(entry.command) ? { ...entry, command: [command, ...args] } : { ...entry, command, args };
}

function without(entry: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(entry).filter(([key]) => !keys.includes(key)));
}

export function isWrapped(entry: unknown): boolean {
  const words = wordsOf(objectOf(entry)).map(String);
  const at = words.indexOf("proxy");
  return (
    at > 0 &&
    /shakedown|cli[\\/]main\.js$/.test(words[at - 1] ?? "") &&
    (words.includes("--") || words.includes("--url"))
  );
}

/** The entry with the proxy in front. `flags` are the proxy's. The host's own variables stay for the host to fill in. */
export function wrapped(entry: JsonObject, flags: readonly string[], root: string, what: string): JsonObject {
  const { target } = readEntry(entry, what);
  const proxy = [...SHAKEDOWN, "proxy", ...flags];
  if (target.command) {
    const [command, ...args] = wordsOf(entry);
    const joined = args.length === 0 && /\s/.test(String(command)) && !existsSync(resolve(root, String(command)));
    const split = joined ? splitCommand({ command: String(command) }, root) : undefined;
    return withWords(entry, [...proxy, "--", ...(split ? [split.command, ...(split.args ?? [])] : [command, ...args])]);
  }
  if (entry.headersHelper || entry.oauth) {
    throw new Refusal(
      `${what} gets its credentials from its host, which the proxy cannot do. Give it a header, and wrap it again.`,
    );
  }
  // Headers travel as variables: arguments can be read by every user of the machine.
  const headers = Object.entries({ ...objectOf(entry.http_headers), ...objectOf(entry.headers) });
  const variables = headers.map(([, value], at) => [`${HEADER_VARIABLE}${at + 1}`, value]);
  const named = Object.entries(objectOf(entry.env_http_headers));
  const passed = [...named.map(([, variable]) => variable), entry.bearer_token_env_var ?? []].flat();
  const words = [
    ...proxy,
    ...["--url", URL_KEYS.map((key) => entry[key]).findLast(Boolean)],
    ...(target.transport ? ["--transport", target.transport] : []),
    ...[...headers.map(([name], at) => [name, variables[at]?.[0]]), ...named].flatMap(([name, variable]) => [
      "--header-env",
      `${name}=${variable}`,
    ]),
    ...(entry.bearer_token_env_var ? ["--bearer-env", entry.bearer_token_env_var] : []),
  ];
  const isOpenCode = entry.type === "remote";
  const envKey = isOpenCode ? "environment" : "env";
  const local = {
    ...without(entry, HTTP_KEYS),
    ...(entry.type ? { type: isOpenCode ? "local" : "stdio" } : {}),
    ...(isOpenCode ? { command: [] } : {}),
    ...(variables.length > 0 ? { [envKey]: { ...objectOf(entry[envKey]), ...Object.fromEntries(variables) } } : {}),
    ...(passed.length > 0 ? { env_vars: [...arrayOf(entry.env_vars), ...passed] } : {}),
  };
  return withWords(local, words);
}

/** The entry without the proxy, from what the entry itself says. A backup knows its spelling better. */
export function unwrapped(entry: JsonObject, isToml: boolean): JsonObject {
  const words = wordsOf(entry);
  if (words.includes("--")) return withWords(entry, words.slice(words.indexOf("--") + 1));
  const valuesOf = (flag: string): string[] => words.filter((_, at) => words[at - 1] === flag).map(String);
  const env = { ...objectOf(entry.environment), ...objectOf(entry.env) };
  const headers = valuesOf("--header-env").map((pair) => pair.split("=") as [string, string]);
  const literal = headers.filter(([, variable]) => variable in env).map(([name, variable]) => [name, env[variable]]);
  const named = headers.filter(([, variable]) => !(variable in env));
  const fields = {
    url: valuesOf("--url")[0],
    type: entry.type === "local" ? "remote" : entry.type && (valuesOf("--transport")[0] ?? "http"),
    [isToml ? "http_headers" : "headers"]: literal.length > 0 ? Object.fromEntries(literal) : undefined,
    env_http_headers: named.length > 0 ? Object.fromEntries(named) : undefined,
    bearer_token_env_var: valuesOf("--bearer-env")[0],
  };
  const rest = without(entry, ["command", "args", "env", "environment", "env_vars"]);
  return { ...rest, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) };
}
