import { resolve } from "node:path";
import type { Stdio } from "../base/stdio.js";
import type { RecordedTarget } from "../model/recording.js";
import type { Exit } from "../process/process-tree.js";
import { Redactor } from "../secrets/redactor.js";
import { Child, childServer } from "./connection/child.js";
import { type Connect, recorded } from "./connection/ends.js";
import { liveTarget } from "./connection/live-target.js";
import { passThrough } from "./connection/pass-through.js";
import { serveStdio } from "./connection/stdio-front.js";
import { urlServer } from "./connection/url-server.js";
import { withFaults } from "./faults/inject.js";
import { Recorder } from "./record/recorder.js";
import { type ServingContext, warnerOn } from "./serving.js";

export interface ProxyRequest {
  typed: RecordedTarget;
  /** The recording's name. Default: the server's. */
  name?: string;
  /** A lock file, whose contract alone is let through. */
  lock?: string;
  /** Faults for the client, as they were typed. */
  faults?: string[];
  seed?: number;
  /** The config that has this server under `name`. */
  entryIn?: string;
  stdio: Stdio;
  /** Is given the function that passes a signal on to the server, once there is one. */
  forwardSignals(forward: (signal: NodeJS.Signals) => void): void;
}

export interface ProxyEnd {
  /** How the server's process ended, unless it has none or we ended it. */
  exit?: Exit;
  /** Whether the connection was cut under the client. */
  isCut: boolean;
}

/** Stands between the client on `stdio` and a live server, and records, until one of them leaves. */
export async function serveProxy(request: ProxyRequest, { workspace, signal }: ServingContext): Promise<ProxyEnd> {
  const { root, storePath } = workspace;
  const { stdio } = request;
  const target = liveTarget(request.typed, workspace);
  const redactor = new Redactor(target.secrets);
  const warn = warnerOn(stdio, redactor);
  // A host waits for its server to start, so a plain proxy loads neither of these.
  const faults = request.faults?.map((await import("./faults/choice.js")).readChoice);
  const locking = request.lock === undefined ? undefined : await import("./enforce-lock.js");
  const lock = locking && new locking.Lock(workspace, request.lock ?? "", redactor);
  const name = request.name ?? target.title;
  const entry = request.entryIn ? { config: resolve(root, request.entryIn), server: name } : undefined;
  const header = { target: target.typed, inherited: target.inherited, entry, faults: request.faults };
  signal.throwIfAborted();
  const recorder = new Recorder({ storePath, name, mode: "proxy", header, secrets: target.secrets, warn });
  if (faults) warn(`Judge the client afterwards with: shakedown judge ${recorder.id}${workspace.flags}`);
  const child = target.command && new Child(target.command, recorder.note, workspace, stdio.stderr);
  request.forwardSignals((name) => {
    recorder.note({ kind: "end", by: "signal" });
    child?.tree.signalRoot(name);
  });

  let isCut = false;
  if (child && !lock && !faults) await passThrough(child, recorder, stdio);
  else {
    let connect: Connect = child
      ? childServer(child, () => recorder.awaited, warn)
      : urlServer(target, (text) => redactor.text(text));
    if (locking && lock) connect = locking.withLock(lock, recorder.note, warn, connect);
    if (faults) connect = withFaults(faults, request.seed ?? 1, workspace.waits, connect)(recorder.note);
    // A child decides for itself what a signal means.
    isCut = (await serveStdio(recorded(recorder.note, connect), warn, child ? undefined : signal, stdio)) === "server";
  }
  await recorder.close();
  if (child?.failure) throw child.failure;
  return { exit: child?.forced ? undefined : child?.tree.exit, isCut };
}
