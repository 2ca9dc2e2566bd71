// What the commands that reach a live server share.
import type { Contract } from "../../engine/contract/contract.js";
import { Refusal } from "../../engine/refusal.js";
import { Redactor } from "../../engine/secrets/redactor.js";
import { type LiveTarget, liveTarget } from "../../engine/traffic/seat/live-target.js";
import { Inconclusive } from "../../engine/wire/events.js";
import type { Invocation } from "../invocation.js";
import { pairs } from "../plan-input.js";

export interface ServerFlags {
  env?: string[];
  url?: string;
  header?: string[];
  headerEnv?: string[];
  bearerEnv?: string;
  transport?: "http" | "sse";
  timeoutMs?: number;
}

export function serverOf({ flags, trailing = [], context }: Invocation<ServerFlags>): LiveTarget {
  const [command, ...args] = trailing;
  const named = Object.entries(pairs(flags.headerEnv, "--header-env", "=") ?? {}).map(([name, variable]) => [
    name,
    `\${${variable}}`,
  ]);
  const bearer = flags.bearerEnv ? [["Authorization", `Bearer \${${flags.bearerEnv}}`]] : [];
  const headers = [...Object.entries(pairs(flags.header, "--header", ":") ?? {}), ...named, ...bearer];
  return liveTarget(
    {
      command,
      args: command ? args : undefined,
      env: pairs(flags.env, "--env", "="),
      url: flags.url,
      headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
      transport: flags.transport,
    },
    context.workspace,
  );
}

/** Stdout belongs to the protocol, so all that we have to say goes to stderr. */
export function warner(target?: LiveTarget): (text: string) => void {
  const redactor = new Redactor(target?.secrets);
  return (text) => console.error(`shakedown: ${redactor.text(text)}`);
}

/** The live server's contract. Where it cannot be read, this prints why and gives `undefined`. */
export async function contractOfServer(invocation: Invocation<ServerFlags>): Promise<Contract | undefined> {
  const { timeoutMs = 30_000 } = invocation.flags;
  if (timeoutMs < 1 || timeoutMs > 3_600_000)
    throw new Refusal(`--timeout-ms ${timeoutMs} is out of range. Give 1 to 3600000.`);
  const target = serverOf(invocation);
  const { liveContract } = await import("../../engine/contract/live.js");
  try {
    return await liveContract(target, timeoutMs, invocation.context.signal);
  } catch (error) {
    if (!(error instanceof Inconclusive)) throw error;
    invocation.print({
      data: { verdict: "inconclusive", reason: error.message },
      text: `INCONCLUSIVE  ${error.message}`,
    });
    return undefined;
  }
}
