import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { readText } from "../base/document.js";
import { UserError } from "../base/user-error.js";
import { type Contract, readLock, writeLock } from "./contract.js";
import { type Drift, driftBetween } from "./drift.js";

/** Locks the contract that `read` gives, and says what that accepts. A wrong file is refused before `read` is called. */
export async function updateLock(
  root: string,
  file: string,
  read: () => Promise<Contract>,
): Promise<{ contract: Contract; accepted: Drift[] }> {
  const before = earlierLock(root, file);
  const contract = await read();
  writeLock(root, file, contract);
  // The first time all of it is new, and only what a reader of the file could miss is worth a line.
  const accepted = driftBetween(before ?? { name: contract.name, tools: [] }, contract).filter(
    ({ kind }) => before || kind === "hidden-characters",
  );
  return { contract, accepted };
}

/** What the file holds now. Anything but a lock file or an empty one is somebody's work, and is not overwritten. */
function earlierLock(root: string, file: string): Contract | undefined {
  const path = resolve(root, file);
  if (!existsSync(path) || !statSync(path).isFile() || readText(path, file).trim() === "") return undefined;
  try {
    return readLock(root, file);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${file} was left as it is. Delete it first, or choose another file.\n${error.message}`);
  }
}
