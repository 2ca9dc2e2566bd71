import { createHash } from "node:crypto";
import type { TrialRow } from "../../../store/trials.js";
import { canonical } from "../base/json.js";

type HashedTrial = Pick<TrialRow, "id" | "label" | "verdict" | "reason" | "chain">;

/** One hash over the plan's digest, each trial's chain of events and verdict, and each finding. */
export function evidenceDigest(digest: string, trials: Iterable<HashedTrial>, findings: readonly unknown[]): string {
  const hash = createHash("sha256").update(digest);
  for (const { id, label, verdict, reason, chain } of trials)
    hash.update(canonical({ id, label, verdict, reason, chain }));
  for (const finding of findings) hash.update(canonical(finding));
  return hash.digest("hex");
}
