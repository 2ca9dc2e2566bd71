import type { ApprovalRow } from "../../../store/approvals.js";
import { originalOf, storableWithOriginal } from "../plan/storable.js";
import type { Workspace } from "../project/workspace.js";
import type { Planned } from "./planned.js";
import { firstSeals, sealOf, userName } from "./seal.js";

/** Who approved: a person through the host's dialog, at a terminal or in the UI; or whatever client called `approve`. */
export type Approver = "elicitation" | "terminal" | "ui" | "client";

/** Gives every decision that holds here under a first release's seal today's seal, which outlasts the hostname. */
function reseal(workspace: Workspace): void {
  const { approvals } = workspace.store;
  const firstSealOf = firstSeals(workspace);
  for (const { digest, seal } of approvals.seals())
    if (seal === firstSealOf(digest)) approvals.reseal(digest, seal, sealOf(workspace, digest));
}

export function approvalOf(workspace: Workspace, digest: string): ApprovalRow | undefined {
  if (!workspace.existingStore) return undefined;
  reseal(workspace);
  const row = workspace.store.approvals.get(digest, sealOf(workspace, digest));
  return row && { ...row, source: originalOf(row.source, digest, workspace) };
}

/** The digests that a client has wanted approved since a time, and that no person has decided. The newest first. */
export function awaitedSince(workspace: Workspace, since: number): Array<{ digest: string; at: number }> {
  return (workspace.existingStore?.approvals.undecided() ?? [])
    .filter(({ digest, seal, at }) => at >= since && seal === sealOf(workspace, digest))
    .map(({ digest, at }) => ({ digest, at }));
}

/** Stores what a digest stands for, so that the person needs only the digest. It replaces no decision. */
export function keepForPerson(workspace: Workspace, planned: Planned): void {
  const { decision = "asked", seal = "" } = approvalOf(workspace, planned.digest) ?? {};
  if (decision === "asked" || decision === "used") decide(workspace, planned, "asked", "client");
  else workspace.store.approvals.ask(planned.digest, seal);
}

export function decide(
  workspace: Workspace,
  planned: Planned,
  decision: Exclude<ApprovalRow["decision"], "used">,
  by: string,
): ApprovalRow {
  // First, or an older decision would later take this one's place.
  reseal(workspace);
  const row = {
    digest: planned.digest,
    seal: sealOf(workspace, planned.digest),
    decision,
    by,
    user: userName(),
    source: storableWithOriginal(planned.source, planned.digest, workspace),
  };
  workspace.store.approvals.put(row);
  return row;
}
