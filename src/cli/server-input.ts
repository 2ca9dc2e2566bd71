import type { RecordedTarget } from "../engine/model/recording.js";
import type { ContractRequest } from "../engine/proxy/named-contract.js";
import type { Invocation } from "./invocation.js";
import { pairs } from "./plan-input.js";

export interface ServerFlags {
  env?: string[];
  url?: string;
  header?: string[];
  headerEnv?: string[];
  bearerEnv?: string;
  transport?: "http" | "sse";
}

export interface ContractFlags extends ServerFlags {
  config?: string;
  server?: string;
  timeoutMs?: number;
}

/** The live server that a command line names. */
export function serverInput({ flags, trailing = [] }: Invocation<ServerFlags>): RecordedTarget {
  const [command, ...args] = trailing;
  const named = Object.entries(pairs(flags.headerEnv, "--header-env", "=") ?? {}).map(([name, variable]) => [
    name,
    `\${${variable}}`,
  ]);
  const bearer = flags.bearerEnv ? [["Authorization", `Bearer \${${flags.bearerEnv}}`]] : [];
  const headers = [...Object.entries(pairs(flags.header, "--header", ":") ?? {}), ...named, ...bearer];
  return {
    command,
    args: command ? args : undefined,
    env: pairs(flags.env, "--env", "="),
    url: flags.url,
    headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
    transport: flags.transport,
  };
}

/** As `serverInput`, for the commands that also take a config's entry. */
export function contractInput(invocation: Invocation<ContractFlags>): ContractRequest {
  const { config, server, timeoutMs } = invocation.flags;
  return { typed: serverInput(invocation), config, server, timeoutMs };
}
