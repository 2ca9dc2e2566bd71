import type { Stdio } from "../base/stdio.js";
import type { RecordedTarget } from "../model/recording.js";
import { Redactor } from "../secrets/redactor.js";
import { Child, childServer } from "./connection/child.js";
import { type Connect, recorded } from "./connection/ends.js";
import { liveTarget } from "./connection/live-target.js";
import { serveStdio } from "./connection/stdio-front.js";
import { urlServer } from "./connection/url-server.js";
import { Recorder } from "./record/recorder.js";
import { openRecording } from "./record/recording.js";
import { forked } from "./replay/fork.js";
import { Overrides } from "./replay/overrides.js";
import { type ServingContext, warnerOn } from "./serving.js";

export interface ForkRequest {
  /** A recording or a .vcr file. */
  source: string;
  /** The server that takes over where the calls diverge. */
  typed: RecordedTarget;
  /** Each is `N=FILE`: another result for a tool call. */
  replace?: string[];
  allowLiveWrites?: boolean;
  /** Whether replayed results go unmarked. */
  faithful?: boolean;
  /** The new recording's name. */
  name?: string;
  stdio: Stdio;
}

/** Replays to the client on `stdio` until its calls diverge, and then goes live. Says who ended the connection. */
export async function serveFork(
  request: ForkRequest,
  { workspace, signal }: ServingContext,
): Promise<"client" | "server"> {
  const { root, storePath } = workspace;
  const { stdio } = request;
  const target = liveTarget(request.typed, workspace);
  const recording = openRecording(workspace, request.source);
  const replaced = new Overrides(request.replace ?? [], "--replace", recording, root);
  const redactor = new Redactor(target.secrets);
  const warn = warnerOn(stdio, redactor);
  const header = { target: target.typed, inherited: target.inherited };
  const recorder = new Recorder({
    storePath,
    name: request.name ?? `${recording.name}-fork`,
    mode: "fork",
    header,
    secrets: target.secrets,
    warn,
  });
  let child: Child | undefined;
  const live: Connect = (client) => {
    child = target.command && new Child(target.command, recorder.note, workspace, stdio.stderr);
    return (
      child ? childServer(child, () => recorder.awaited, warn) : urlServer(target, (text) => redactor.text(text))
    )(client);
  };
  const options = {
    replaced,
    allowWrites: request.allowLiveWrites ?? false,
    faithful: request.faithful ?? false,
    note: recorder.note,
    live,
  };
  const by = await serveStdio(recorded(recorder.note, forked(recording, options)), warn, signal, stdio);
  await recorder.close();
  if (child?.failure) throw child.failure;
  if (by === "server")
    warn(
      `The live server ended the connection. shakedown inspect ${recorder.id}${workspace.flags} shows what came before.`,
    );
  return by;
}
