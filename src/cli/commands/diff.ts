import { count, named } from "../../engine/base/quote.js";
import { readLock } from "../../engine/contract/contract.js";
import { driftBetween } from "../../engine/contract/drift.js";
import { driftLine, driftTotals } from "../../tools/views/drift.js";
import { EXIT, exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { contractOfServer, type ServerFlags } from "./live-server.js";

export async function execute(invocation: Invocation<ServerFlags & { breaking?: boolean }>): Promise<number> {
  const [file = ""] = invocation.args;
  const locked = readLock(invocation.context.workspace.root, file);
  const live = await contractOfServer(invocation);
  if (!live) return EXIT.inconclusive;
  const items = driftBetween(locked, live);
  const totals = driftTotals(items);
  const verdict = (invocation.flags.breaking ? totals.data.breaking : totals.data.changes) > 0 ? "fail" : "pass";
  const details =
    items.length > 0
      ? ["", ...items.map(driftLine), "", `Next: to accept this, run the same with lock in place of diff.`]
      : [];
  invocation.print({
    data: { verdict, file, ...totals.data, items },
    text: [
      `${verdict.toUpperCase()}  ${named(live.name)} · ${count(live.tools.length, "tool")} · ${totals.text}`,
      ...details,
    ].join("\n"),
  });
  return exitCodeOf(verdict);
}
