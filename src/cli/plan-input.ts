import { type JsonObject, parseExactJson } from "../engine/base/json.js";
import { messageOf, UserError } from "../engine/base/user-error.js";
import type { Invocation } from "./invocation.js";

export interface PlanFlags {
  config?: string;
  server?: string;
  url?: string;
  env?: string[];
  header?: string[];
  transport?: string;
  protocol?: string;
  from?: string;
  tool?: string;
  args?: string;
  observe?: string;
  upstream?: boolean;
  confine?: boolean;
  fault?: string[];
  repeat?: number;
  timeoutMs?: number;
  seed?: number;
}

/** Leaves out what was not given; and itself, if nothing was. */
function given(fields: JsonObject): JsonObject | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function pairs(list: string[] | undefined, flag: string, separator: string): Record<string, string> | undefined {
  const split = (pair: string): string[] => {
    const at = pair.indexOf(separator);
    if (at < 1) throw new UserError(`${flag} takes a name, then "${separator}", then a value.`);
    return [pair.slice(0, at), pair.slice(at + 1).trimStart()];
  };
  return list && Object.fromEntries(list.map(split));
}

function json(text: string, flag: string): unknown {
  try {
    return parseExactJson(text);
  } catch (error) {
    throw new UserError(
      `${flag} is not JSON (${messageOf(error).replace(/, ".*" is not valid JSON/s, "")}). Put the whole object in single quotes.`,
    );
  }
}

/** The `plan` tool's input that a command line stands for. */
export function planInput(file: string | undefined, { flags, trailing }: Invocation<PlanFlags>): JsonObject {
  const { config, server, url, transport, protocol, tool, repeat, timeoutMs, seed } = flags;
  const [command, ...args] = trailing ?? [];
  if (trailing && !command)
    throw new UserError("Nothing follows --. Put the server's command there, such as: -- node server.js");
  const [env, headers] = [pairs(flags.env, "--env", "="), pairs(flags.header, "--header", ":")];
  const target = given({
    command,
    args: args.length > 0 ? args : undefined,
    config,
    server,
    url,
    env,
    headers,
    transport,
    protocol,
  });
  if (file && target)
    throw new UserError(`Give the plan ${file} or a target, not both. A target's command goes after --.`);
  if (!tool && (flags.args || flags.observe))
    throw new UserError("--args and --observe go with --tool. Name the tool to call.");
  const observe =
    flags.observe && (flags.observe.startsWith("{") ? json(flags.observe, "--observe") : { tool: flags.observe });
  const scenarios = tool
    ? [given({ call: given({ tool, arguments: flags.args && json(flags.args, "--args") }), observe })]
    : undefined;
  const faults = flags.fault?.flatMap((names) => names.split(",")).filter((name) => name !== "none");
  const upstream = flags.upstream ? {} : undefined;
  return (
    given({
      file,
      from: flags.from,
      target,
      upstream,
      confine: flags.confine,
      scenarios,
      faults,
      limits: given({ repeat, timeoutMs }),
      seed,
    }) ?? {}
  );
}
