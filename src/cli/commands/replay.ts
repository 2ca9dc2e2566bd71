import { once } from "node:events";
import { quote } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import { judgeClient } from "../../engine/proxy/checks/judge.js";
import { type Connect, recorded } from "../../engine/proxy/connection/ends.js";
import { serveHttp } from "../../engine/proxy/connection/http-front.js";
import { serveRelayed } from "../../engine/proxy/connection/relay-front.js";
import { serveStdio } from "../../engine/proxy/connection/stdio-front.js";
import { readChoice } from "../../engine/proxy/faults/choice.js";
import { withFaults } from "../../engine/proxy/faults/inject.js";
import { Recorder } from "../../engine/proxy/record/recorder.js";
import { openRecording, storedRecording } from "../../engine/proxy/record/recording.js";
import type { Miss } from "../../engine/proxy/replay/miss.js";
import { Overrides } from "../../engine/proxy/replay/overrides.js";
import { replayer } from "../../engine/proxy/replay/replayer.js";
import { strategyNamed } from "../../engine/proxy/replay/strategies.js";
import { secretsIn } from "../../engine/secrets/names.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { warner } from "./live-server.js";

interface Flags {
  match?: string;
  override?: string[];
  latency?: string | true;
  port?: number;
  name?: string;
  fault?: string[];
  seed?: number;
}

const MOST_MISSES = 1000;

function paceOf(latency: Flags["latency"]): number {
  const pace = Number(latency ?? 0);
  if (pace >= 0 && pace <= 1000) return pace;
  throw new UserError(
    `--latency ${quote(String(latency), 40)} is not a factor from 0 to 1000. Give none for the recorded speed.`,
  );
}

/** In `replay --latency n.vcr`, the parser gives the recording to the flag. */
function sourceAndLatency([source]: string[], { latency }: Flags): [string, Flags["latency"]] {
  if (source !== undefined) return [source, latency];
  if (typeof latency === "string" && Number.isNaN(Number(latency))) return [latency, true];
  throw new UserError("Name a recording or a .vcr file: shakedown replay RECORDING.");
}

export async function execute(invocation: Invocation<Flags>): Promise<number> {
  const { args, flags, context, trailing, host } = invocation;
  const { workspace, signal } = context;
  if (trailing)
    throw new UserError(
      "replay starts no server, so nothing goes after --. To go live where the calls diverge, use fork.",
    );
  const warn = warner(host);
  const [source, latency] = sourceAndLatency(args, flags);
  const recording = openRecording(workspace, source);
  const faults = (flags.fault ?? []).map(readChoice);
  const misses: Miss[] = [];
  const server = replayer(recording, {
    strategy: strategyNamed(flags.match),
    overrides: new Overrides(flags.override ?? [], "--override", recording, workspace.root),
    pace: paceOf(latency),
    onMiss(miss) {
      if (misses.length < MOST_MISSES) misses.push(miss);
      warn(miss.message);
    },
  });
  const secrets = Object.entries(workspace.environment).flatMap(([name, value]) => secretsIn(name, value ?? ""));
  const tapes: Recorder[] = [];
  const faulty = withFaults(faults, flags.seed ?? 1, server);
  const connect: Connect = (client) => {
    if (faults.length === 0 && flags.name === undefined) return server(client);
    const name = flags.name ?? `${recording.name}-replay`;
    const tape = new Recorder({
      storePath: workspace.storePath,
      name,
      mode: "replay",
      header: { faults: flags.fault },
      secrets,
      warn,
    });
    tapes.push(tape);
    if (faults.length > 0) warn(`Judge the client afterwards with: shakedown judge ${tape.id}`);
    const end = recorded(tape.note, faulty(tape.note))(client);
    return { ...end, destroy: () => end.destroy().then(() => tape.close()) };
  };
  if (flags.port === undefined) {
    signal.addEventListener("abort", () => tapes[0]?.note({ kind: "end", by: "signal" }));
    return (await serveStdio(connect, warn, signal, host)) === "client" ? EXIT.passed : EXIT.found;
  }

  const { close, ...urls } = await serveHttp(connect, flags.port);
  invocation.print({
    data: urls,
    text: `Replaying ${recording.id} at ${urls.url} (Streamable HTTP) and ${urls.sseUrl} (SSE). Stop it with Ctrl-C.`,
  });
  // The library starts us with a channel, over which it learns the urls, stops us, and gets the result.
  const { process } = host;
  const relayed = process?.send && (await serveRelayed(connect, warn));
  process?.send?.({ ...urls, stdio: relayed?.stdio });
  const stops = [
    once(signal, "abort"),
    ...(process?.send ? [once(process, "message"), once(process, "disconnect")] : []),
  ];
  if (!signal.aborted && process?.connected !== false) await Promise.race(stops);
  await Promise.all([close(), relayed?.close()]);
  if (process?.connected) {
    const kept = tapes.flatMap(({ id }) => storedRecording(workspace, id) ?? []);
    process.send?.(
      { misses, client: faults.length > 0 ? judgeClient(kept) : undefined },
      () => process.connected && process.disconnect(),
    );
  }
  return EXIT.passed;
}
