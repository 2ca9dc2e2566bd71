import type { Stdio } from "../base/stdio.js";
import { type Judgement, judgeClient } from "../checks/client/judge.js";
import { secretsIn } from "../secrets/names.js";
import { Redactor } from "../secrets/redactor.js";
import { type Connect, recorded } from "./connection/ends.js";
import { serveHttp } from "./connection/http-front.js";
import { type RelayFront, serveRelayed } from "./connection/relay-front.js";
import { serveStdio } from "./connection/stdio-front.js";
import { readChoice } from "./faults/choice.js";
import { withFaults } from "./faults/inject.js";
import { Recorder } from "./record/recorder.js";
import { openRecording, storedRecording } from "./record/recording.js";
import type { Miss } from "./replay/miss.js";
import { Overrides } from "./replay/overrides.js";
import { replayer } from "./replay/replayer.js";
import { strategyNamed } from "./replay/strategies.js";
import { type ServingContext, warnerOn } from "./serving.js";

const MOST_MISSES = 1000;

export interface ReplayRequest {
  /** A recording or a .vcr file. */
  source: string;
  /** The name of a strategy. */
  match?: string;
  /** Each is `WHICH=FILE`. */
  overrides?: string[];
  /** The factor on the recorded latencies. 0 answers at once. */
  pace: number;
  /** The name under which the replayed traffic is recorded. */
  name?: string;
  /** Faults for the client, as they were typed. */
  faults?: string[];
  seed?: number;
  stdio: Stdio;
  /** Serves on loopback in place of `stdio`. */
  listen?: Listen;
}

export interface Listen {
  port: number;
  /** Whether clients that start their server themselves are served too. */
  relay: boolean;
  /** Called once the recording is served. Serving goes on until this resolves. */
  until(recording: string, addresses: Addresses): Promise<unknown>;
}

export interface Addresses {
  url: string;
  sseUrl: string;
  stdio?: RelayFront["stdio"];
}

export interface ReplayEnd {
  /** Whether a fault cut the connection of the client on `stdio`. */
  isCut: boolean;
  misses: Miss[];
  /** The verdict on the client over all its connections, if it was put under faults. */
  judge(): Judgement | undefined;
}

/** Serves a recording with no server behind it. */
export async function serveReplay(request: ReplayRequest, { workspace, signal }: ServingContext): Promise<ReplayEnd> {
  const { stdio, listen } = request;
  const warn = warnerOn(stdio, new Redactor());
  const recording = openRecording(workspace, request.source);
  const faults = (request.faults ?? []).map(readChoice);
  const misses: Miss[] = [];
  const server = replayer(recording, {
    strategy: strategyNamed(request.match),
    overrides: new Overrides(request.overrides ?? [], "--override", recording, workspace.root),
    pace: request.pace,
    onMiss(miss) {
      if (misses.length < MOST_MISSES) misses.push(miss);
      warn(miss.message);
    },
  });
  const secrets = Object.entries(workspace.environment).flatMap(([name, value]) => secretsIn(name, value ?? ""));
  const recorders: Recorder[] = [];
  const faulty = withFaults(faults, request.seed ?? 1, workspace.waits, server);
  const connect: Connect = (client) => {
    if (faults.length === 0 && request.name === undefined) return server(client);
    const name = request.name ?? `${recording.name}-replay`;
    const recorder = new Recorder({
      storePath: workspace.storePath,
      name,
      mode: "replay",
      header: { faults: request.faults },
      secrets,
      warn,
    });
    recorders.push(recorder);
    if (faults.length > 0) warn(`Judge the client afterwards with: shakedown judge ${recorder.id}${workspace.flags}`);
    const end = recorded(recorder.note, faulty(recorder.note))(client);
    return { ...end, destroy: () => end.destroy().then(() => recorder.close()) };
  };
  const judge = (): Judgement | undefined =>
    faults.length > 0 ? judgeClient(recorders.flatMap(({ id }) => storedRecording(workspace, id) ?? [])) : undefined;
  if (!listen) {
    signal.addEventListener("abort", () => recorders[0]?.note({ kind: "end", by: "signal" }));
    return { isCut: (await serveStdio(connect, warn, signal, stdio)) === "server", misses, judge };
  }

  const { close, ...urls } = await serveHttp(connect, listen.port);
  const relayed = listen.relay ? await serveRelayed(connect, warn) : undefined;
  await listen.until(recording.id, { ...urls, stdio: relayed?.stdio });
  await Promise.all([close(), relayed?.close()]);
  return { isCut: false, misses, judge };
}
