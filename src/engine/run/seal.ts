// A seal binds a stored approval to where it was given, so that none can come along with a store.
import { type BigIntStats, readFileSync, statSync } from "node:fs";
import { homedir, hostname, tmpdir, userInfo } from "node:os";
import { sha256 } from "../base/json.js";
import { machineId } from "../process/machine-id.js";
import type { Workspace } from "../project/workspace.js";

function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/** A container may run as a user who has no name. */
export const userName = (): string => orElse(() => userInfo().username, String(process.getuid?.()));

const statsOf = (path: string): BigIntStats | undefined => orElse(() => statSync(path, { bigint: true }), undefined);

/** Where the system cannot tell a file's birth, Node gives its last change instead, for every file alike. */
function knowsBirths(root: string): boolean {
  return ["/", root, tmpdir(), orElse(homedir, "")].map(statsOf).some((stats) => stats?.birthtimeNs !== stats?.ctimeNs);
}

/**
 * Of this user, machine and project root, and this very file of the store. Machines made from one image share their id,
 * and may give a copy the same inode, but not the same moment of birth. The hostname changes with a laptop's network.
 */
export function sealOf({ root, store }: Workspace, digest: string): string {
  const file = statsOf(store.path);
  const born = knowsBirths(root) ? file?.birthtimeNs : undefined;
  return sha256(JSON.stringify([2, digest, userName(), machineId(), root, `${file?.ino} ${born}`]));
}

/** The seals that the first release would give here, under today's hostname. */
export function firstSeals({ root, store }: Workspace): (digest: string) => string {
  const machine = orElse(() => readFileSync("/etc/machine-id", "utf8"), "");
  const place = [userName(), hostname(), machine, root, String(statsOf(store.path)?.ino ?? "")];
  return (digest) => sha256(JSON.stringify([digest, ...place]));
}

export function isSealedHere(workspace: Workspace, { digest, seal }: { digest: string; seal: string }): boolean {
  return seal === sealOf(workspace, digest) || seal === firstSeals(workspace)(digest);
}
