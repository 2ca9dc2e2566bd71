// CommonJS, and the server in a process of its own: jest can load this with no transform, and fake timers leave it alone.
import childProcess = require("node:child_process");
import fs = require("node:fs");
import os = require("node:os");
import path = require("node:path");
import url = require("node:url");
import Serving = require("./replay-process.cjs");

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

  interface Addresses {
    /** For Streamable HTTP. */
    url: string;
    sseUrl: string;
    /** What a client on stdio starts to reach this server, until `close`. */
    stdio: { command: string; args: string[] };
  }

  interface ReplayServer extends Addresses {
    /** Sets an override, for every connection, as the option does. With no answer, the recorded one counts again. */
    override(which: string | number, answer?: object): Promise<void>;
    close(): Promise<ReplayResult>;
  }

  /** A live server: a command for stdio, or a url. */
  type LiveServer =
    | { command: string; args?: string[]; env?: Record<string, string | undefined> }
    | { url: string | URL; headers?: Record<string, string>; allowRemote?: boolean };

  interface RecordOptions extends Pick<ReplayOptions, "cwd" | "store"> {
    name?: string;
    tags?: Record<string, string>;
    /** A .vcr file that `close` writes, with all connections in it. */
    file?: string | URL;
  }

  interface RecordingServer extends Addresses {
    /** Gives the ids of the recordings, one for each connection. */
    close(): Promise<{ recordings: string[] }>;
  }

  interface Differences {
    /** `fail`: something that worked with the first may not with the second. `inconclusive`: they have nothing in common. */
    verdict: "pass" | "fail" | "inconclusive";
    breaking: Array<{ kind: string; summary: string }>;
    /** The calls that differ in any way, the worst first. */
    changes: Array<{ call: string; differences: Array<{ kind: string; worse: boolean; detail: string }> }>;
  }

  interface CassetteOptions extends Pick<ReplayOptions, "match" | "cwd">, Pick<RecordOptions, "tags"> {
    /** Whether to record though the file is there. Default: where `$SHAKEDOWN_RECORD` is 1. */
    record?: boolean;
  }
}

/** A `bigint` is how a caller writes an integer above 2^53. */
function jsonOf(value: unknown): string {
  const mark = `integer-${Math.random().toString(36).slice(2)}:`;
  const marked = JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `${mark}${item}` : item));
  return String(marked).replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}

const pathOf = (place: string | URL): string => (typeof place === "string" ? place : url.fileURLToPath(place.href));

type Flags = Array<readonly [string, unknown]>;

function wordsFor({ cwd = ".", store }: Pick<replaying.ReplayOptions, "cwd" | "store">, flags: Flags = []): string[] {
  const all: Flags = [["--cwd", path.resolve(cwd)], ["--store", store], ...flags];
  return all.flatMap(([flag, value]) => (value === undefined ? [] : [`${flag}=${value}`]));
}

function startReplay(source: string | URL, options: replaying.ReplayOptions): Serving<replaying.Addresses> {
  const { match, overrides = {}, latency, faults = [], seed } = options;
  const flags: Flags = [
    ["--match", match],
    ["--latency", latency ? Number(latency) : undefined],
    ["--seed", seed],
    ...faults.map((fault) => ["--fault", fault] as const),
    ...Object.entries(overrides).map(([which, answer]) => ["--override", `${which}=${jsonOf(answer)}`] as const),
  ];
  return new Serving(["replay", pathOf(source), ...wordsFor(options, flags)]);
}

/** Serves a recording (its id or name) or a .vcr file on loopback. Rejects if it cannot be read. */
async function replay(source: string | URL, options: replaying.ReplayOptions = {}): Promise<replaying.ReplayServer> {
  const serving = startReplay(source, options);
  return {
    ...(await serving.addresses),
    override: (which, answer) => serving.order({ override: which, answer: answer && jsonOf(answer) }),
    close: () => serving.close(),
  };
}

/** Variables and headers travel in the environment: arguments can be read by every user of the machine. */
function startProxy(server: replaying.LiveServer, options: replaying.RecordOptions): Serving<replaying.Addresses> {
  const tags = Object.entries(options.tags ?? {}).map((tag) => ["--tag", tag.join("=")] as const);
  const own = ["proxy", ...wordsFor(options, [["--name", options.name], ...tags])];
  if ("command" in server) return new Serving([...own, "--", server.command, ...(server.args ?? [])], server.env);
  const headers = Object.entries(server.headers ?? {}).map(([name, value], at) => [
    name,
    `SHAKEDOWN_HEADER_${at}`,
    value,
  ]);
  const words = [
    `--url=${server.url}`,
    ...(server.allowRemote ? [`--allow-remote=${new URL(server.url).hostname}`] : []),
    ...headers.map(([name, variable]) => `--header-env=${name}=${variable}`),
  ];
  return new Serving([...own, ...words], Object.fromEntries(headers.map(([, ...pair]) => pair)));
}

/** Stands before a live server on loopback, and records what clients do with it. */
async function record(
  server: replaying.LiveServer,
  options: replaying.RecordOptions = {},
): Promise<replaying.RecordingServer> {
  const serving = startProxy(server, options);
  return { ...(await serving.addresses), close: () => serving.close({ file: options.file && pathOf(options.file) }) };
}

/** Every row of a view of `compare`, and what its first page says. */
async function compared<Item>(
  words: string[],
  view: string,
  cursor?: string,
): Promise<{ verdict?: string; items: Item[] }> {
  const all = [
    Serving.CLI,
    "compare",
    ...words,
    "--json",
    "--limit=1000",
    cursor ? `--cursor=${cursor}` : `--view=${view}`,
  ];
  const page = await new Promise<{ verdict?: string; items: Item[]; nextCursor?: string }>((resolve, reject) =>
    childProcess.execFile(process.execPath, all, { maxBuffer: 1 << 30 }, (error, stdout, stderr) =>
      error ? reject(new Error(stderr.trim() || error.message)) : resolve(JSON.parse(stdout)),
    ),
  );
  const rest = page.nextCursor ? (await compared<Item>(words, view, page.nextCursor)).items : [];
  return { verdict: page.verdict, items: [...page.items, ...rest] };
}

/** Compares two recordings or .vcr files: their calls, with times and ids masked, and their tools. */
async function diff(
  a: string | URL,
  b: string | URL,
  options: Pick<replaying.ReplayOptions, "cwd" | "store"> = {},
): Promise<replaying.Differences> {
  const words = [pathOf(a), pathOf(b), ...wordsFor(options)];
  const [breaking, changes] = await Promise.all([
    compared<replaying.Differences["breaking"][number]>(words, "breaking"),
    compared<replaying.Differences["changes"][number]>(words, "changes"),
  ]);
  return {
    verdict: breaking.verdict as replaying.Differences["verdict"],
    breaking: breaking.items,
    changes: changes.items,
  };
}

type Test<T> = (server: replaying.Addresses) => T | Promise<T>;

async function recordCassette<T>(
  file: string,
  server: replaying.LiveServer,
  test: Test<T>,
  options: replaying.CassetteOptions,
): Promise<T> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "shakedown-cassette-"));
  const serving = startProxy(server, {
    ...options,
    name: path.basename(file, ".vcr"),
    store: path.join(folder, "evidence.db"),
  });
  try {
    const result = await test(await serving.addresses);
    await serving.close({ file });
    return result;
  } finally {
    // The traffic of a test that failed is not kept.
    await serving.close().catch(() => {});
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

async function replayCassette<T>(file: string, test: Test<T>, options: replaying.CassetteOptions): Promise<T> {
  const serving = startReplay(file, options);
  const addresses = await serving.addresses;
  await serving.order({ carryOn: true });
  const [outcome] = await Promise.allSettled([(async () => test(addresses))()]);
  const [miss] = (await serving.close<replaying.ReplayResult>()).misses;
  const cause = outcome.status === "rejected" ? outcome.reason : undefined;
  if (miss) throw new Error(`${miss.message} To record it again, set SHAKEDOWN_RECORD=1.`, { cause });
  if (outcome.status === "rejected") throw cause;
  return outcome.value;
}

/**
 * Runs a test against a .vcr file. Where there is none yet, the test runs against the live server, and is recorded into
 * it if it passes. Rejects if the file has no answer to a request; and under CI, if there is no file.
 */
async function cassette<T>(
  file: string | URL,
  server: replaying.LiveServer,
  test: Test<T>,
  options: replaying.CassetteOptions = {},
): Promise<T> {
  const { record: isAsked = process.env.SHAKEDOWN_RECORD === "1", cwd = "." } = options;
  const whole = path.resolve(cwd, pathOf(file));
  if (!isAsked && fs.existsSync(whole)) return replayCassette(whole, test, options);
  if (!isAsked && !["", "0", "false"].includes(process.env.CI ?? ""))
    throw new Error(
      `${whole} does not exist, and CI records nothing. Run the test on your machine, and commit that file.`,
    );
  return recordCassette(whole, server, test, options);
}

const replaying = { replay, record, diff, cassette };

export = replaying;
