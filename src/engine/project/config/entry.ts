import { z } from "zod/v3";
import { BigInteger, isObject, mapStrings } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";
import { validate } from "../../base/validate.js";
import type { TargetInput } from "../../model/plan.js";
import type { Host } from "./hosts.js";

const scalar = z
  .union([z.string(), z.number(), z.custom<BigInteger>((value) => value instanceof BigInteger), z.boolean()])
  .transform(String);
/** VS Code writes null for a variable that is left unset. */
const values = z.record(scalar.nullable());
const names = z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]));

/** Every key that some host gives a meaning that matters here. Others are ignored, trust settings among them. */
const entrySchema = z
  .object({
    command: z.union([z.string(), z.array(z.string())]),
    args: z.array(scalar),
    env: values,
    environment: values,
    env_vars: names,
    envFile: z.string(),
    cwd: z.string(),
    type: z.string(),
    transport: z.unknown(),
    url: z.string(),
    serverUrl: z.string(),
    httpUrl: z.string(),
    headers: values,
    http_headers: values,
    env_http_headers: z.record(z.string()),
    bearer_token_env_var: z.string(),
    headersHelper: z.unknown(),
    disabled: z.unknown(),
    enabled: z.unknown(),
  })
  .partial();

export interface Entry {
  /** In the plan's own terms and variable syntax. */
  target: TargetInput;
  /** What the review should mention. */
  notes: string[];
}

/** Reads one server's entry, whichever host it was written for. Runs nothing. */
export function readEntry(raw: unknown, what: string, host?: Host): Entry {
  const entry = validate(entrySchema, flatten(raw), what);
  const [command, ...leading] = [entry.command ?? []].flat();
  const url = entry.httpUrl ?? entry.serverUrl ?? entry.url;
  if (!command && !url)
    throw new UserError(`${what} has neither a command nor a url. Add one, or choose another server.`);

  const passed = (entry.env_vars ?? []).map((name) => [name, `\${${name}:-}`]);
  const fromEnv = Object.entries(entry.env_http_headers ?? {}).map(([header, name]) => [header, `\${${name}}`]);
  const bearer = entry.bearer_token_env_var ? { Authorization: `Bearer \${${entry.bearer_token_env_var}}` } : {};
  const kind = String(entry.type ?? entry.transport ?? "").toLowerCase();
  const args = [...leading, ...(entry.args ?? [])];
  const target: TargetInput = {
    command,
    args: args.length > 0 ? args : undefined,
    env: { ...Object.fromEntries(passed), ...withVariables({ ...entry.environment, ...entry.env }, host) },
    envFile: entry.envFile,
    cwd: entry.cwd,
    url: kind === "stdio" && command ? undefined : url,
    headers: {
      ...withVariables({ ...entry.http_headers, ...entry.headers }, host),
      ...Object.fromEntries(fromEnv),
      ...bearer,
    },
    transport: kind === "sse" ? "sse" : /http/.test(kind) || entry.httpUrl ? "http" : undefined,
  };
  const notes = [
    ...(entry.disabled === true || entry.enabled === false ? ["The entry is disabled in its host."] : []),
    ...(entry.headersHelper ? ['The entry\'s headersHelper is not run. Give its headers in "target.headers".'] : []),
  ];
  return { target: mapStrings(target, oneSyntax), notes };
}

/** Drops nulls, and lifts Zed's older `command: { path, args, env }`. */
function flatten(raw: unknown): unknown {
  if (!isObject(raw)) return raw;
  const lifted = isObject(raw.command) ? { ...raw, ...raw.command, command: raw.command.path } : raw;
  return Object.fromEntries(Object.entries(lifted).filter(([, value]) => value !== null));
}

/**
 * In `env` and `headers`, a bare `$X` that begins a word is a variable, unless the host is known to take it for text.
 * In the middle of a word it is more likely part of a password.
 */
function withVariables(given: Record<string, string | null>, host: Host | undefined): Record<string, string> {
  const isText = host?.variables === "none" || host?.variables === "braced";
  const braced = (value: string): string =>
    isText ? value : value.replace(/(?<![^\s:=/,;@])\$([A-Za-z_]\w*)/g, "${$1}");
  return Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) => (value === null ? [] : [[name, braced(value)]])),
  );
}

function oneSyntax(text: string): string {
  return text.replace(/\$?\{env:([A-Za-z_]\w*)\}/g, "${$1}").replaceAll("${/}", "${pathSeparator}");
}
