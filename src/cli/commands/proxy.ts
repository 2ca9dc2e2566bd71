import { platform } from "../../engine/process/platform.js";
import type { Addresses } from "../../engine/proxy/listen.js";
import { Channel } from "../channel.js";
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
  tag?: string[];
  port?: number;
}

const FORWARDED: readonly NodeJS.Signals[] = platform.signals
  ? ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2"]
  : ["SIGINT", "SIGTERM"];

/** What a client sees when a connection is cut under it. */
const CUT = 1;

export async function execute(invocation: Invocation<Flags>): Promise<number> {
  const { flags, host, call } = invocation;
  const { name, lock, fault: faults, seed, entryIn, tag: tags, port } = flags;
  const channel = new Channel(invocation);
  const until = (addresses: Addresses, served: string): Promise<void> =>
    channel.serve(`Recording ${served}`, addresses);
  const { exit, isCut, recordings } = await call("proxy", {
    ...{ typed: serverInput(invocation), name, lock, faults, seed, entryIn, tags, stdio: host },
    listen: port === undefined ? undefined : { port, relay: channel.isOpen, until },
    forwardSignals(forward) {
      for (const signal of FORWARDED) host.process?.on(signal, () => forward(signal));
    },
  });
  const { file } = channel.closing;
  if (typeof file === "string") await call("saveSession", { ids: recordings, file });
  if (port !== undefined) channel.end({ recordings });
  return exit ? mirrorExit(exit, host) : isCut ? CUT : EXIT.passed;
}
