import type { ToolSummary } from "../model/summary.js";
import type { CiStatus } from "./report.js";

export interface Claim {
  property: string;
  claimed: boolean;
  seen: string;
  standing: CiStatus;
}

export const PROPERTIES: Record<keyof ToolSummary["seen"], string> = {
  readOnly: "read-only",
  idempotent: "idempotent",
  retrySafe: "safe to retry",
  parallelSafe: "safe in parallel",
  survivesKill: "survives a kill",
};

/** What a tool says of itself against what was seen. To write, or to add twice, is no failure unless it was denied. */
export function claimsOf({ claims, seen }: ToolSummary): Claim[] {
  return (Object.keys(PROPERTIES) as Array<keyof typeof PROPERTIES>).map((key) => {
    const claimed =
      key === "readOnly" || key === "idempotent"
        ? claims[key]
        : key === "retrySafe" && (claims.readOnly || claims.idempotent);
    const owed = claimed || key === "parallelSafe" || key === "survivesKill";
    const standing = seen[key] === "yes" ? "pass" : seen[key] === "no" && owed ? "fail" : "skipped";
    return { property: PROPERTIES[key], claimed, seen: seen[key], standing };
  });
}
