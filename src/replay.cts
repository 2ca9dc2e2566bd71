// CommonJS, and the server in a process of its own: jest can load this with no transform, and fake timers leave it alone.
import childProcess = require("node:child_process");
import path = require("node:path");
import timers = require("node:timers");
import url = require("node:url");

const CLI = path.join(__dirname, "cli/main.js");
const LIMIT_MS = 30_000;
const { setTimeout, clearTimeout } = timers;

declare namespace replaying {
  interface ReplayOptions {
    match?: "exact" | "method" | "method_and_params" | "fuzzy" | "subset" | "sequential";
    /** A result, or `{ error: { code, message } }`, by a tool call's number, a tool's name or a method. */
    overrides?: Record<string, object>;
    /** `true` takes as long as the recorded server did; a number scales that. */
    latency?: boolean | number;
    /** Client faults, such as `"timeout:tool=search,nth=2"`. With any, the traffic is recorded and judged. */
    faults?: string[];
    seed?: number;
    /** The project root. Default: the working directory. */
    cwd?: string;
    store?: string;
  }

  interface ReplayResult {
    /** The requests that the recording could not answer. */
    misses: Array<{ method: string; params: object; message: string }>;
    /** The verdict on the client, where there were faults. */
    client?: {
      verdict: "pass" | "fail" | "inconclusive";
      findings: Array<{ check: string; level: "error" | "warning"; summary: string }>;
    };
  }

  interface ReplayServer {
    /** For Streamable HTTP. */
    url: string;
    sseUrl: string;
    /** What a client on stdio starts to reach this server, until `close`. */
    stdio: { command: string; args: string[] };
    close(): Promise<ReplayResult>;
  }
}

/** A `bigint` is how a caller writes an integer above 2^53. */
function jsonOf(value: unknown): string {
  const mark = `integer-${Math.random().toString(36).slice(2)}:`;
  const marked = JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `${mark}${item}` : item));
  return String(marked).replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}

function argumentsFor(source: string | URL, options: replaying.ReplayOptions): string[] {
  const { match, overrides = {}, latency, faults = [], seed, cwd = ".", store } = options;
  const flags: Array<readonly [string, unknown]> = [
    ["--cwd", path.resolve(cwd)],
    ["--store", store],
    ["--match", match],
    ["--latency", latency ? Number(latency) : undefined],
    ["--seed", seed],
    ...faults.map((fault) => ["--fault", fault] as const),
    ...Object.entries(overrides).map(([which, answer]) => ["--override", `${which}=${jsonOf(answer)}`] as const),
  ];
  const recording = typeof source === "string" ? source : url.fileURLToPath(source.href);
  return [
    CLI,
    "replay",
    recording,
    ...flags.flatMap(([flag, value]) => (value === undefined ? [] : [`${flag}=${value}`])),
  ];
}

/** Serves a recording (its id or name) or a .vcr file on loopback. Rejects if it cannot be read. */
async function replay(source: string | URL, options: replaying.ReplayOptions = {}): Promise<replaying.ReplayServer> {
  const args = argumentsFor(source, options);
  // It ends when the channel closes, so it cannot outlive a test run that dies.
  const child = childProcess.spawn(process.execPath, [...args, "--port=0"], {
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  let log = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    log = `${log}${text}`.slice(-4000);
  });
  const ended = new Promise((resolve) => child.once("close", resolve).on("error", resolve));
  const nextMessage = <T,>(): Promise<T> =>
    new Promise<T>((resolve, reject) => {
      const timer = setTimeout(() => child.kill("SIGKILL"), LIMIT_MS).unref();
      child.once("message", (message) => {
        clearTimeout(timer);
        resolve(message as T);
      });
      void ended.then((cause) => reject(new Error(log.trim() || `The replaying server ended: ${cause}`)));
    });
  const addresses = await nextMessage<Omit<replaying.ReplayServer, "close">>();
  let result: Promise<replaying.ReplayResult> | undefined;
  return {
    ...addresses,
    close() {
      if (!result) {
        result = nextMessage<replaying.ReplayResult>().finally(() => ended);
        child.send("close");
      }
      return result;
    },
  };
}

const replaying = { replay };

export = replaying;
