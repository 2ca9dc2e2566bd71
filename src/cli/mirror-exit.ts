import { constants } from "node:os";
import { within } from "../engine/base/wait.js";
import type { Exit } from "../engine/process/process-tree.js";
import type { Host } from "./host.js";

const LAST_OUTPUT_MS = 30_000;

/** Ends our process as a server's ended: with its exit code, or of its signal. A shared process gets only the code. */
export async function mirrorExit({ code, signal }: Exit, { process }: Host): Promise<number> {
  const name = signal as NodeJS.Signals | null;
  const status = code ?? 128 + (name ? constants.signals[name] : 0);
  if (!process) return status;
  const written = [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done)));
  await within(Promise.all(written), LAST_OUTPUT_MS);
  // SIGUSR1 would start Node's debugger.
  if (name && name !== "SIGUSR1") process.removeAllListeners(name).kill(process.pid, name);
  return process.exit(status);
}
