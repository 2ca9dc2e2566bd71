import type { JsonObject } from "../engine/base/json.js";
import { count, named } from "../engine/base/quote.js";
import { readLock } from "../engine/contract/contract.js";
import { driftBetween } from "../engine/contract/drift.js";
import { type ContractRequest, namedServer } from "../engine/proxy/named-contract.js";
import { inconclusiveReply } from "./inconclusive.js";
import type { Context, Reply } from "./tool.js";
import { driftLine, driftTotals } from "./views/drift.js";

export interface DiffInput extends ContractRequest {
  file: string;
  /** Whether only a breaking change fails. */
  breaking?: boolean;
}

/** Compares a lock file with the live server. */
export async function diff(
  { file, breaking, ...server }: DiffInput,
  { workspace, signal }: Context,
): Promise<Reply<JsonObject & { verdict: string }>> {
  const locked = readLock(workspace.root, file);
  const { origin, contract } = namedServer(server, workspace);
  try {
    const live = await contract(signal);
    const items = driftBetween(locked, live);
    const totals = driftTotals(items);
    const verdict = (breaking ? totals.data.breaking : totals.data.changes) > 0 ? "fail" : "pass";
    const details =
      items.length > 0
        ? ["", ...items.map(driftLine), "", `Next: to accept this, run the same with lock in place of diff.`]
        : [];
    return {
      data: { verdict, file, ...totals.data, items },
      text: [
        `${verdict.toUpperCase()}  ${named(live.name)} · ${count(live.tools.length, "tool")} · ${totals.text}`,
        ...origin,
        ...details,
      ].join("\n"),
    };
  } catch (error) {
    return inconclusiveReply(error, origin);
  }
}
