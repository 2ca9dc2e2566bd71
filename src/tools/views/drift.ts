import { count } from "../../engine/base/quote.js";
import type { Drift } from "../../engine/contract/drift.js";
import type { Reply } from "../tool.js";

export function driftLine({ breaking, risk, kind, summary }: Drift): string {
  return `${breaking ? "breaking" : "changed "}  ${kind} · ${summary} Risk: ${risk}.`;
}

export function driftTotals(drift: readonly Drift[]): Reply<{ changes: number; breaking: number }> {
  const data = { changes: drift.length, breaking: drift.filter((one) => one.breaking).length };
  return {
    data,
    text: drift.length === 0 ? "no drift" : `${count(data.changes, "change")} · ${data.breaking} breaking`,
  };
}
