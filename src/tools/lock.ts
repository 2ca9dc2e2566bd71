import { count, named } from "../engine/base/quote.js";
import { updateLock } from "../engine/contract/update-lock.js";
import { type ContractRequest, namedServer } from "../engine/proxy/named-contract.js";
import { inconclusiveReply } from "./inconclusive.js";
import type { Context, Reply } from "./tool.js";
import { driftLine } from "./views/drift.js";

/** Writes a live server's contract to a lock file. The reply has a verdict only where that could not be read. */
export async function lock(
  { file, ...server }: ContractRequest & { file: string },
  { workspace, signal }: Context,
): Promise<Reply> {
  const { origin, contract: read } = namedServer(server, workspace);
  try {
    const { contract, accepted } = await updateLock(workspace.root, file, () => read(signal));
    const { name, tools } = contract;
    const details = accepted.length > 0 ? ["", "This accepts:", ...accepted.map(driftLine)] : [];
    return {
      data: { file, name, tools: tools.length, items: accepted },
      text: [`Locked ${named(name)} with ${count(tools.length, "tool")} in ${file}.`, ...origin, ...details].join("\n"),
    };
  } catch (error) {
    return inconclusiveReply(error, origin);
  }
}
