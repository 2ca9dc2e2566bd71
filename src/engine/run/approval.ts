import { readFileSync, statSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import type { ApprovalRow } from "../../../store/approvals.js";
import { sha256 } from "../base/json.js";
import type { Workspace } from "../project/workspace.js";
import type { Planned } from "./planned.js";

/** Who approved: a person through the host's dialog or at a terminal, or whatever client called `approve`. */
export type Approver = "elicitation" | "terminal" | "client";

function orElse(read: () => string, fallback: string): string {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/** A container may run as a user who has no name. */
const userName = (): string => orElse(() => userInfo().username, String(process.getuid?.()));

/**
 * Binds a digest to this user, machine and project root, and to this very file of the store. A copy of the store
 * has another inode, so nobody can ship one in a repository with approvals in it.
 */
export function sealOf(workspace: Workspace, digest: string): string {
  const machine = orElse(() => readFileSync("/etc/machine-id", "utf8"), "");
  const file = orElse(() => String(statSync(workspace.store.path, { bigint: true }).ino), "");
  return sha256(JSON.stringify([digest, userName(), hostname(), machine, workspace.root, file]));
}

export function approvalOf(workspace: Workspace, digest: string): ApprovalRow | undefined {
  return workspace.existingStore?.approvals.get(digest, sealOf(workspace, digest));
}

export function decide(
  workspace: Workspace,
  planned: Planned,
  decision: "asked" | "approved" | "declined",
  by: string,
): ApprovalRow {
  const row = {
    digest: planned.digest,
    seal: sealOf(workspace, planned.digest),
    decision,
    by,
    user: userName(),
    source: planned.source,
  };
  workspace.store.approvals.put(row);
  return row;
}
