import { resolve } from "node:path";
import type { Tags } from "../../../store/recordings.js";
import type { Stdio } from "../base/stdio.js";
import { within } from "../base/wait.js";
import type { Note, RecordedTarget } from "../model/recording.js";
import type { Exit } from "../process/process-tree.js";
import type { Workspace } from "../project/workspace.js";
import { Redactor } from "../secrets/redactor.js";
import { Child, childServer } from "./connection/child.js";
import { type Connect, recorded } from "./connection/ends.js";
import { type LiveTarget, liveTarget } from "./connection/live-target.js";
import { passThrough } from "./connection/pass-through.js";
import { serveStdio } from "./connection/stdio-front.js";
import { urlServer } from "./connection/url-server.js";
import { withFaults } from "./faults/inject.js";
import type { Listen } from "./listen.js";
import { Recorder } from "./record/recorder.js";
import { readTags } from "./record/tags.js";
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
  /** Each is `NAME=value`. */
  tags?: string[];
  stdio: Stdio;
  /** Serves on loopback in place of `stdio`, and is told the recordings' name. */
  listen?: Listen<string>;
  /** Is given the function that passes a signal on to the server, once there is one. */
  forwardSignals(forward: (signal: NodeJS.Signals) => void): void;
}

export interface ProxyEnd {
  /** How the server's process ended, unless it has none or we ended it. */
  exit?: Exit;
  /** Whether the connection was cut under the client. */
  isCut: boolean;
  /** Their ids, one for each connection. */
  recordings: string[];
}

/** One client's connection to the live server, with its recording. */
interface Connection {
  recorder: Recorder;
  child?: Child;
  /** The way to the server a message at a time, for where the bytes cannot pass untouched. */
  messages(): Connect;
}

class LiveProxy {
  readonly recordings: string[] = [];
  readonly warn: (text: string) => void;
  private readonly target: LiveTarget;
  private readonly redactor: Redactor;
  private readonly tags: Tags | undefined;
  /** What stands between the client and the server, innermost first. */
  private readonly layers: Array<(note: Note, connect: Connect) => Connect> = [];

  constructor(
    private readonly request: ProxyRequest,
    private readonly workspace: Workspace,
  ) {
    this.target = liveTarget(request.typed, workspace);
    this.redactor = new Redactor(this.target.secrets);
    this.warn = warnerOn(request.stdio, this.redactor);
    this.tags = readTags(request.tags);
  }

  get name(): string {
    return this.request.name ?? this.target.title;
  }

  get isPlain(): boolean {
    return this.layers.length === 0;
  }

  /** A host waits for its server to start, so a plain proxy loads neither the faults nor the lock. */
  async loadLayers(): Promise<void> {
    const { request, workspace } = this;
    const faults = request.faults?.map((await import("./faults/choice.js")).readChoice);
    if (request.lock !== undefined) {
      const { Lock, withLock } = await import("./enforce-lock.js");
      const lock = new Lock(workspace, request.lock, this.redactor);
      this.layers.push((note, connect) => withLock(lock, note, this.warn, connect));
    }
    if (faults) this.layers.push(withFaults(faults, request.seed ?? 1, workspace.waits));
  }

  open(): Connection {
    const { request, workspace, target, name, warn, tags } = this;
    const { root, storePath } = workspace;
    const entry = request.entryIn ? { config: resolve(root, request.entryIn), server: name } : undefined;
    const header = { target: target.typed, inherited: target.inherited, entry, faults: request.faults, tags };
    const recorder = new Recorder({ storePath, name, mode: "proxy", header, secrets: target.secrets, warn });
    const { note } = recorder;
    this.recordings.push(recorder.id);
    if (request.faults) warn(`Judge the client afterwards with: shakedown judge ${recorder.id}${workspace.flags}`);
    const child = target.command && new Child(target.command, note, workspace, request.stdio.stderr);
    const messages = (): Connect => {
      const server = child
        ? childServer(child, () => recorder.awaited, warn)
        : urlServer(target, (text) => this.redactor.text(text));
      return recorded(
        note,
        this.layers.reduce((inner, layer) => layer(note, inner), server),
      );
    };
    return { recorder, child, messages };
  }
}

/** Each session has a process of the server, and a recording, of its own. */
async function serveSessions(proxy: LiveProxy, listen: Listen<string>, { waits }: Workspace): Promise<void> {
  const [{ serveOnLoopback }, { routed }] = await Promise.all([
    import("./listen.js"),
    import("./connection/routed.js"),
  ]);
  const connect: Connect = (client) => {
    const { recorder, child, messages } = proxy.open();
    const server = routed(messages())(client);
    void child?.ended.then(() => child.failure && proxy.warn(child.failure.message));
    return {
      ...server,
      ended: child?.ended,
      async destroy() {
        // Its input has been closed, and it may have data to save.
        if (child) await within(child.ended, waits.exitMs);
        await server.destroy();
        await recorder.close();
      },
    };
  };
  await serveOnLoopback(connect, listen, proxy.name, { warn: proxy.warn, isLive: true });
}

/** Stands between clients and a live server, and records. On `stdio` that lasts until one of the two leaves. */
export async function serveProxy(request: ProxyRequest, { workspace, signal }: ServingContext): Promise<ProxyEnd> {
  const { stdio, listen } = request;
  const proxy = new LiveProxy(request, workspace);
  const { recordings } = proxy;
  await proxy.loadLayers();
  signal.throwIfAborted();
  if (listen) {
    await serveSessions(proxy, listen, workspace);
    return { isCut: false, recordings };
  }

  const { recorder, child, messages } = proxy.open();
  request.forwardSignals((name) => {
    recorder.note({ kind: "end", by: "signal" });
    child?.tree.signalRoot(name);
  });
  let isCut = false;
  if (child && proxy.isPlain) await passThrough(child, recorder, stdio);
  // A child decides for itself what a signal means.
  else isCut = (await serveStdio(messages(), proxy.warn, child ? undefined : signal, stdio)) === "server";
  await recorder.close();
  if (child?.failure) throw child.failure;
  return { exit: child?.forced ? undefined : child?.tree.exit, isCut, recordings };
}
