import { chmodSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

/**
 * Removes a scratch folder, also where a target made parts of it read-only. Links are not followed. It never throws:
 * what a container left as another user, or Windows still holds open, must cost neither a verdict nor the clean-up
 * that follows. A run says so if its folder is still there at the end.
 */
export function removeFolder(folder: string): void {
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  if (succeeds(remove)) return;
  makeWritable(folder);
  succeeds(remove);
}

function succeeds(step: () => void): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}

function makeWritable(folder: string): void {
  succeeds(() => {
    chmodSync(folder, 0o700);
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory()) makeWritable(join(folder, entry.name));
    }
  });
}
