import type { Stdio } from "../base/stdio.js";
import { type Judgement, judgeClient } from "../checks/client/judge.js";
import type { Recording } from "../model/recording.js";
import { secretsInEnvironment } from "../secrets/names.js";
import { Redactor } from "../secrets/redactor.js";
import { type Connect, recorded } from "./connection/ends.js";
import { serveStdio } from "./connection/stdio-front.js";
import { readChoice } from "./faults/choice.js";
import { withFaults } from "./faults/inject.js";
import { type Listen, serveOnLoopback } from "./listen.js";
import { Recorder } from "./record/recorder.js";
import { openRecording, storedRecording } from "./record/recording.js";
import { readTags } from "./record/tags.js";
import type { Miss } from "./replay/miss.js";
import { Overrides } from "./replay/overrides.js";
import { Matcher, replayer } from "./replay/replayer.js";
import { strategyNamed } from "./replay/strategies.js";
import { type ServingContext, warnerOn } from "./serving.js";

const MOST_MISSES = 1000;

export interface ReplayRequest {
  /** A recording or a .vcr file. */
  source: string | Recording;
  /** The name of a strategy. */
  match?: string;
  /** Each is `WHICH=FILE`. */
  overrides?: string[];
  /** The factor on the recorded latencies. 0 answers at once. */
  pace: number;
  /** The name under which the replayed traffic is recorded. */
  name?: string;
  /** For those recordings. Each is `NAME=value`. */
  tags?: string[];
  /** Faults for the client, as they were typed. */
  faults?: string[];
  seed?: number;
  stdio: Stdio;
  /** Serves on loopback in place of `stdio`. */
  listen?: Listen<Replaying>;
}

/** A recording while it is served. */
export interface Replaying {
  recording: string;
  /** With no `answer`, the recorded one counts again. */
  override(which: string, answer: unknown): void;
  /** From now on, a new connection goes on where the last one stopped. */
  carryOn(): void;
}

export interface ReplayEnd {
  /** Whether a fault cut the connection of the client on `stdio`. */
  isCut: boolean;
  misses: Miss[];
  /** The verdict on the client over all its connections, if it was put under faults. */
  judge(): Judgement | undefined;
  /** Those of its connections, if they were recorded. */
  recordings(): Recording[];
}

/** Serves a recording with no server behind it. */
export async function serveReplay(request: ReplayRequest, { workspace, signal }: ServingContext): Promise<ReplayEnd> {
  const { stdio, listen } = request;
  const warn = warnerOn(stdio, new Redactor());
  const recording = typeof request.source === "string" ? openRecording(workspace, request.source) : request.source;
  const tags = readTags(request.tags);
  const faults = (request.faults ?? []).map(readChoice);
  const misses: Miss[] = [];
  const strategy = strategyNamed(request.match);
  const overrides = new Overrides(request.overrides ?? [], "--override", recording, workspace.root);
  let shared: Matcher | undefined;
  const server = replayer(recording, {
    strategy,
    overrides,
    matcher: () => shared ?? new Matcher(recording.calls, strategy),
    pace: request.pace,
    onMiss(miss) {
      if (misses.length < MOST_MISSES) misses.push(miss);
      warn(miss.message);
    },
  });
  const secrets = secretsInEnvironment(workspace.environment);
  const recorders: Recorder[] = [];
  const faulty = withFaults(faults, request.seed ?? 1, workspace.waits);
  const connect: Connect = (client) => {
    if (faults.length === 0 && request.name === undefined) return server(client);
    const name = request.name ?? `${recording.name}-replay`;
    const recorder = new Recorder({
      storePath: workspace.storePath,
      name,
      mode: "replay",
      header: { faults: request.faults, tags },
      secrets,
      warn,
    });
    recorders.push(recorder);
    if (faults.length > 0) warn(`Judge the client afterwards with: shakedown judge ${recorder.id}${workspace.flags}`);
    const end = recorded(recorder.note, faulty(recorder.note, server))(client);
    return { ...end, destroy: () => end.destroy().then(() => recorder.close()) };
  };
  const recordings = (): Recording[] => recorders.flatMap(({ id }) => storedRecording(workspace, id) ?? []);
  const judge = (): Judgement | undefined => (faults.length > 0 ? judgeClient(recordings()) : undefined);
  if (!listen) {
    signal.addEventListener("abort", () => recorders[0]?.note({ kind: "end", by: "signal" }));
    return { isCut: (await serveStdio(connect, warn, signal, stdio)) === "server", misses, judge, recordings };
  }

  const replaying: Replaying = {
    recording: recording.id,
    override: (which, answer) => overrides.set(which, answer, `The override ${which}`),
    carryOn() {
      shared = new Matcher(recording.calls, strategy);
    },
  };
  await serveOnLoopback(connect, listen, replaying, { warn, isLive: false });
  return { isCut: false, misses, judge, recordings };
}
