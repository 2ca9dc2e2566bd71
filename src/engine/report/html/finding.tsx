import type { ComponentChildren, VNode } from "preact";
import type { CiStatus, ReportedFinding } from "../report.js";
import { levelOf, placeOf } from "../words.js";
import { Badge, joined } from "./parts.js";

export function toneOfFinding({ level, accepted }: Pick<ReportedFinding, "level" | "accepted">): CiStatus {
  return accepted !== undefined ? "skipped" : level === "error" ? "fail" : "inconclusive";
}

/** `children` stand in place of the check's name. */
export function FindingTitle({ finding, children }: { finding: ReportedFinding; children?: ComponentChildren }): VNode {
  return (
    <>
      <Badge tone={toneOfFinding(finding)}>{levelOf(finding)}</Badge> {children ?? finding.check}{" "}
      <span class="dim">{joined([placeOf(finding), finding.id])}</span>
    </>
  );
}
