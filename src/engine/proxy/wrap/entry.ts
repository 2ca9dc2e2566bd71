import { arrayOf, type JsonObject, objectOf } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";
import { splitCommand } from "../../plan/target.js";
import { Variables } from "../../plan/variables.js";
import { readEntry } from "../../project/config/entry.js";
import type { Project } from "../../project/config/files.js";
import { withoutKeys, withWords, wordsOf } from "../../project/config/wrapped.js";

const URL_KEYS = ["url", "serverUrl", "httpUrl"];
const HTTP_KEYS = [...URL_KEYS, "headers", "http_headers", "env_http_headers", "bearer_token_env_var", "transport"];
const HEADER_VARIABLE = "SHAKEDOWN_HEADER_";

/** The entry with the proxy in front. `proxy` starts it, with its flags. The host's own variables stay for the host to fill in. */
export function wrapped(
  entry: JsonObject,
  proxy: readonly string[],
  { root, environment }: Project,
  what: string,
): JsonObject {
  const { target } = readEntry(entry, what);
  if (target.command) {
    const [command, ...args] = wordsOf(entry);
    const joined = args.length === 0 && /\s/.test(String(command));
    const split = joined
      ? splitCommand({ command: String(command), cwd: target.cwd }, root, new Variables(root, environment))
      : undefined;
    return withWords(entry, [...proxy, "--", ...(split ? [split.command, ...(split.args ?? [])] : [command, ...args])]);
  }
  if (entry.headersHelper || entry.oauth) {
    throw new UserError(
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
    ...withoutKeys(entry, HTTP_KEYS),
    ...(entry.type ? { type: isOpenCode ? "local" : "stdio" } : {}),
    ...(isOpenCode ? { command: [] } : {}),
    ...(variables.length > 0 ? { [envKey]: { ...objectOf(entry[envKey]), ...Object.fromEntries(variables) } } : {}),
    ...(passed.length > 0 ? { env_vars: [...arrayOf(entry.env_vars), ...passed] } : {}),
  };
  return withWords(local, words);
}
