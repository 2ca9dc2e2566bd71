import { Child, childServer } from "../../engine/proxy/connection/child.js";
import { type Connect, recorded } from "../../engine/proxy/connection/ends.js";
import { serveStdio } from "../../engine/proxy/connection/stdio-front.js";
import { urlServer } from "../../engine/proxy/connection/url-server.js";
import { Recorder } from "../../engine/proxy/record/recorder.js";
import { openRecording } from "../../engine/proxy/record/recording.js";
import { forked } from "../../engine/proxy/replay/fork.js";
import { Overrides } from "../../engine/proxy/replay/overrides.js";
import { Redactor } from "../../engine/secrets/redactor.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type ServerFlags, serverOf, warner } from "./live-server.js";

interface Flags extends ServerFlags {
  replace?: string[];
  allowLiveWrites?: boolean;
  faithful?: boolean;
  name?: string;
}

export async function execute(invocation: Invocation<Flags>): Promise<number> {
  const { args, flags, context, host } = invocation;
  const { root, storePath } = context.workspace;
  const target = serverOf(invocation);
  const recording = openRecording(context.workspace, args[0] ?? "");
  const replaced = new Overrides(flags.replace ?? [], "--replace", recording, root);
  const [warn, redactor] = [warner(host, target), new Redactor(target.secrets)];
  const header = { target: target.typed, inherited: target.inherited };
  const tape = new Recorder({
    storePath,
    name: flags.name ?? `${recording.name}-fork`,
    mode: "fork",
    header,
    secrets: target.secrets,
    warn,
  });
  let child: Child | undefined;
  const live: Connect = (client) => {
    child = target.command && new Child(target.command, tape.note, context.workspace, host.stderr);
    return (child ? childServer(child, () => tape.awaited, warn) : urlServer(target, (text) => redactor.text(text)))(
      client,
    );
  };
  const options = {
    replaced,
    allowWrites: flags.allowLiveWrites ?? false,
    faithful: flags.faithful ?? false,
    note: tape.note,
    live,
  };
  const by = await serveStdio(recorded(tape.note, forked(recording, options)), warn, context.signal, host);
  await tape.close();
  if (child?.failure) throw child.failure;
  if (by === "client") return EXIT.passed;
  warn(`The live server ended the connection. shakedown inspect ${tape.id} shows what came before.`);
  return EXIT.inconclusive;
}
