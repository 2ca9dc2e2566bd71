import { count } from "../../engine/base/quote.js";
import type { Judgement } from "../../engine/checks/client/judge.js";
import { type Listing, rowsOf } from "./view.js";

export function clientFindingLines({ level, check, summary, fix, events }: Judgement["findings"][number]): string {
  return `${level}  ${check} · ${events.join(", ")}\n  ${summary}\n  Fix: ${fix}`;
}

export function judgementLines({ verdict, findings, passed, notTested, fired }: Judgement): string {
  const amounts = ["error", "warning"].map((level) =>
    count(findings.filter((finding) => finding.level === level).length, level),
  );
  const faults = Object.entries(fired).map(([fault, times]) => `${fault} ×${times}`);
  return [
    `${verdict.toUpperCase()}  client · ${amounts.join(" · ")} · ${faults.length > 0 ? `under ${faults.join(", ")}` : "no fault fired"}`,
    ...(passed.length > 0 ? [`Passed: ${passed.join(", ")}.`] : []),
    ...notTested.map(({ what, reason }) => `Not tested: ${what}. ${reason}`),
  ].join("\n");
}

/** The verdict on a recording's client. */
export function clientListing(judgement: Judgement): Listing {
  const { findings, ...data } = judgement;
  return {
    head: () => ({ data, text: judgementLines(judgement) }),
    rows: rowsOf(findings, clientFindingLines),
    empty: "No findings.",
  };
}
