import { visible } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import type { Contract } from "../contract/contract.js";
import type { RecordedTarget } from "../model/recording.js";
import type { Workspace } from "../project/workspace.js";
import { configuredTarget } from "./connection/configured-target.js";
import { type LiveTarget, liveTarget } from "./connection/live-target.js";
import { liveContract } from "./live-contract.js";

/** A server, named by a config's entry or by the command or url in `typed`. */
export interface ContractRequest {
  typed: RecordedTarget;
  config?: string;
  server?: string;
  /** The limit for each answer. */
  timeoutMs?: number;
}

export interface NamedServer {
  /** Lines that say which config entry it is, where that could be in doubt. */
  origin: string[];
  /** Starts or connects to it. Throws `Inconclusive` if the whole of its contract cannot be read. */
  contract(signal: AbortSignal): Promise<Contract>;
}

/** The server that the user named. */
export function namedServer(request: ContractRequest, workspace: Workspace): NamedServer {
  const { timeoutMs = 30_000 } = request;
  if (timeoutMs < 1 || timeoutMs > 3_600_000)
    throw new UserError(`--timeout-ms ${timeoutMs} is out of range. Give 1 to 3600000.`);
  const { origin = [], ...target } = targetOf(request, workspace);
  return { origin: origin.map(visible), contract: (signal) => liveContract(target, workspace, timeoutMs, signal) };
}

function targetOf(
  { typed, config, server }: ContractRequest,
  workspace: Workspace,
): LiveTarget & { origin?: string[] } {
  if (config === undefined && server === undefined) return liveTarget(typed, workspace);
  if (typed.command || typed.url)
    throw new UserError("Name the server once: by --config and --server, by --url, or by a command after --.");
  return configuredTarget({ config, server }, typed, workspace);
}
