import { platform } from "../../engine/process/platform.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { mirrorExit } from "../mirror-exit.js";
import { type ServerFlags, serverInput } from "../server-input.js";

interface Flags extends ServerFlags {
  name?: string;
  lock?: string;
  fault?: string[];
  seed?: number;
  entryIn?: string;
}

const FORWARDED: readonly NodeJS.Signals[] = platform.signals
  ? ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2"]
  : ["SIGINT", "SIGTERM"];

/** What a client sees when a connection is cut under it. */
const CUT = 1;

export async function execute(invocation: Invocation<Flags>): Promise<number> {
  const { flags, host, call } = invocation;
  const { name, lock, fault: faults, seed, entryIn } = flags;
  const { exit, isCut } = await call("proxy", {
    ...{ typed: serverInput(invocation), name, lock, faults, seed, entryIn, stdio: host },
    forwardSignals(forward) {
      for (const signal of FORWARDED) host.process?.on(signal, () => forward(signal));
    },
  });
  return exit ? mirrorExit(exit, host) : isCut ? CUT : EXIT.passed;
}
