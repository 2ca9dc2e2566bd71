// What the commands that reach a live server share.

import { UserError } from "../../engine/base/user-error.js";
import type { Contract } from "../../engine/contract/contract.js";
import { Inconclusive } from "../../engine/model/event.js";
import { type LiveTarget, liveTarget } from "../../engine/proxy/connection/live-target.js";
import type { RecordedTarget } from "../../engine/proxy/record/events.js";
import { Redactor } from "../../engine/secrets/redactor.js";
import type { Host } from "../host.js";
import type { Invocation } from "../invocation.js";
import { pairs } from "../plan-input.js";

export interface ServerFlags {
  config?: string;
  server?: string;
  env?: string[];
  url?: string;
  header?: string[];
  headerEnv?: string[];
  bearerEnv?: string;
  transport?: "http" | "sse";
  timeoutMs?: number;
}

function typedIn({ flags, trailing = [] }: Invocation<ServerFlags>): RecordedTarget {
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

export function serverOf(invocation: Invocation<ServerFlags>): LiveTarget {
  return liveTarget(typedIn(invocation), invocation.context.workspace);
}

/** As `serverOf`, for the commands that also take a config's entry. */
async function chosenServer(invocation: Invocation<ServerFlags>): Promise<LiveTarget> {
  const { config, server } = invocation.flags;
  if (config === undefined && server === undefined) return serverOf(invocation);
  const typed = typedIn(invocation);
  if (typed.command || typed.url)
    throw new UserError("Name the server once: by --config and --server, by --url, or by a command after --.");
  const { configuredTarget } = await import("../../engine/proxy/connection/configured-target.js");
  return configuredTarget({ config, server }, typed, invocation.context.workspace);
}

/** Stdout belongs to the protocol, so all that we have to say goes to stderr. */
export function warner({ stderr }: Host, target?: LiveTarget): (text: string) => void {
  const redactor = new Redactor(target?.secrets);
  return (text) => void stderr.write(`shakedown: ${redactor.text(text)}\n`);
}

/** The live server's contract. Where it cannot be read, this prints why and gives `undefined`. */
export async function contractOfServer(invocation: Invocation<ServerFlags>): Promise<Contract | undefined> {
  const { timeoutMs = 30_000 } = invocation.flags;
  if (timeoutMs < 1 || timeoutMs > 3_600_000)
    throw new UserError(`--timeout-ms ${timeoutMs} is out of range. Give 1 to 3600000.`);
  const target = await chosenServer(invocation);
  const { liveContract } = await import("../../engine/proxy/live-contract.js");
  try {
    return await liveContract(target, invocation.context.workspace, timeoutMs, invocation.context.signal);
  } catch (error) {
    if (!(error instanceof Inconclusive)) throw error;
    invocation.print({
      data: { verdict: "inconclusive", reason: error.message },
      text: `INCONCLUSIVE  ${error.message}`,
    });
    return undefined;
  }
}
