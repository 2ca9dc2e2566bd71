// Config entries that `wrap` has put the proxy into.
import { arrayOf, isObject, type JsonObject, objectOf } from "../../base/json.js";

/** An entry's command line, in any of the three forms that hosts use. */
export function wordsOf({ command, args }: JsonObject): unknown[] {
  return isObject(command) ? [command.path, ...arrayOf(command.args)] : [command ?? [], arrayOf(args)].flat();
}

export function withWords(entry: JsonObject, [command, ...args]: unknown[]): JsonObject {
  if (isObject(entry.command)) return { ...entry, command: { ...entry.command, path: command, args } };
  return Array.isArray(entry.command) ? { ...entry, command: [command, ...args] } : { ...entry, command, args };
}

export function withoutKeys(entry: JsonObject, keys: readonly string[]): JsonObject {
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
  const rest = withoutKeys(entry, ["command", "args", "env", "environment", "env_vars"]);
  return { ...rest, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) };
}

/** The server's own entry. A test is of the server, and the proxy would hide how it exits and takes signals. */
export function behindProxy(entry: unknown): unknown {
  return isWrapped(entry) ? unwrapped(objectOf(entry), false) : entry;
}
