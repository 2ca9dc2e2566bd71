import { constants } from "node:os";
import { resolve } from "node:path";
import { within } from "../../engine/base/wait.js";
import { type Exit, POSIX } from "../../engine/process/process-tree.js";
import { Child, childServer } from "../../engine/proxy/connection/child.js";
import { type Connect, recorded } from "../../engine/proxy/connection/ends.js";
import { passThrough } from "../../engine/proxy/connection/pass-through.js";
import { serveStdio } from "../../engine/proxy/connection/stdio-front.js";
import { urlServer } from "../../engine/proxy/connection/url-server.js";
import { withFaults } from "../../engine/proxy/faults/inject.js";
import { Recorder } from "../../engine/proxy/record/recorder.js";
import { Redactor } from "../../engine/secrets/redactor.js";
import { EXIT } from "../exit.js";
import type { Host } from "../host.js";
import type { Invocation } from "../invocation.js";
import { type ServerFlags, serverOf, warner } from "./live-server.js";

interface Flags extends ServerFlags {
  name?: string;
  lock?: string;
  fault?: string[];
  seed?: number;
  entryIn?: string;
}

const FORWARDED: readonly NodeJS.Signals[] = POSIX
  ? ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2"]
  : ["SIGINT", "SIGTERM"];
const LAST_OUTPUT_MS = 30_000;

/** What a client sees when a connection is cut under it. */
const CUT = 1;

export async function execute(invocation: Invocation<Flags>): Promise<number> {
  const { flags, context, host } = invocation;
  const { root, storePath } = context.workspace;
  const target = serverOf(invocation);
  const [warn, redactor] = [warner(host, target), new Redactor(target.secrets)];
  // A host waits for its server to start, so a plain proxy loads neither of these.
  const faults = flags.fault?.map((await import("../../engine/proxy/faults/choice.js")).readChoice);
  const locking = flags.lock === undefined ? undefined : await import("../../engine/proxy/enforce-lock.js");
  const lock = locking && new locking.Lock(root, flags.lock ?? "", redactor);
  const name = flags.name ?? target.title;
  const entry = flags.entryIn ? { config: resolve(root, flags.entryIn), server: name } : undefined;
  const header = { target: target.typed, inherited: target.inherited, entry, faults: flags.fault };
  context.signal.throwIfAborted();
  const tape = new Recorder({ storePath, name, mode: "proxy", header, secrets: target.secrets, warn });
  if (faults) warn(`Judge the client afterwards with: shakedown judge ${tape.id}`);
  const child = target.command && new Child(target.command, tape.note, context.workspace, host.stderr);
  for (const signal of FORWARDED) {
    host.process?.on(signal, () => {
      tape.note({ kind: "end", by: "signal" });
      child?.tree.signalRoot(signal);
    });
  }

  let isCut = false;
  if (child && !lock && !faults) await passThrough(child, tape, host);
  else {
    let connect: Connect = child
      ? childServer(child, () => tape.awaited, warn)
      : urlServer(target, (text) => redactor.text(text));
    if (locking && lock) connect = locking.withLock(lock, tape.note, warn, connect);
    if (faults) connect = withFaults(faults, flags.seed ?? 1, connect)(tape.note);
    // A child decides for itself what a signal means.
    isCut =
      (await serveStdio(recorded(tape.note, connect), warn, child ? undefined : context.signal, host)) === "server";
  }
  await tape.close();
  if (child?.failure) throw child.failure;
  const exit = child?.forced ? undefined : child?.tree.exit;
  return exit ? mirror(exit, host) : isCut ? CUT : EXIT.passed;
}

/** Ends this process as the server's ended: with its exit code, or of its signal. */
async function mirror({ code, signal }: Exit, { process }: Host): Promise<number> {
  const name = signal as NodeJS.Signals | null;
  const status = code ?? 128 + (name ? constants.signals[name] : 0);
  if (!process) return status;
  const written = [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done)));
  await within(Promise.all(written), LAST_OUTPUT_MS);
  // SIGUSR1 would start Node's debugger.
  if (name && name !== "SIGUSR1") process.removeAllListeners(name).kill(process.pid, name);
  return process.exit(status);
}
