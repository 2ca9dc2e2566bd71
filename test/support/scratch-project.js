// A scratch project for one test, with the built CLI and a real SDK client to drive it.
import { spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { runCli } from "../../dist/src/cli/run-cli.js";
import { includeOlderProcesses, processTable } from "../../dist/src/engine/process/process-table.js";
import { withHome } from "./scratch-home.js";

export const ROOT = join(import.meta.dirname, "../..");
export const CLI = join(ROOT, "dist/src/cli/main.js");

/** The entry file of a published server, by its alias in package.json. */
export const published = (alias) => join(ROOT, "node_modules", alias, "dist/index.js");

/** Waits for a target that has written all that it ever will by the time that it answers. */
export const NO_LATE_WRITES = { settleMs: [20] };

/** Gathers what two streams yield, as text. */
function gather(streams) {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    streams[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  return output;
}

const outcome = (code, output) => ({
  code,
  ...output,
  get json() {
    return JSON.parse(output.stdout);
  },
});

/** Starts a program. `ended` resolves to its exit code and output; `json` is its stdout, parsed. */
export function launch(command, args, options) {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  const output = gather(child);
  const ended = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code) => resolve(outcome(code, output)));
  });
  return { child, output, ended };
}

export class Project {
  #base = realpathSync(mkdtempSync(join(tmpdir(), "sd-test-")));
  #cleanups = [];
  root = join(this.#base, "project");
  /** Shakedown's TMPDIR, so that a test can see what it leaves. */
  tmp = join(this.#base, "tmp");
  /** The user's home, where hosts keep their own configs. */
  home = join(this.#base, "home");
  /** Nothing here uses TLS, and extra certificates add a third to each start of Node. */
  env = {
    ...withHome(process.env, this.home),
    NODE_EXTRA_CA_CERTS: undefined,
    TMPDIR: this.tmp,
    SHAKEDOWN_STORE: undefined,
    CLAUDE_PROJECT_DIR: undefined,
  };
  /**
   * Laid over the engine's waits wherever the CLI runs in this process. Shorten one only where the test expects it to run out: on a busy
   * machine, a sound server needs all of it.
   */
  waits = {};

  constructor() {
    for (const folder of [this.root, this.tmp, this.home]) mkdirSync(folder);
  }

  path(name) {
    return join(this.root, name);
  }

  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    const isData = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(this.path(name), isData ? content : JSON.stringify(content, null, 2));
    return name;
  }

  read(name) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), "utf8") : "";
  }

  /** Makes this package the project's dependency, as npm would. */
  installShakedown() {
    mkdirSync(this.path("node_modules/.bin"), { recursive: true });
    symlinkSync(ROOT, this.path("node_modules/mcp-shakedown"));
    symlinkSync(CLI, this.path("node_modules/.bin/shakedown"));
  }

  /** Runs when the test ends. */
  defer(cleanup) {
    this.#cleanups.unshift(cleanup);
  }

  /** Starts the CLI as a process, for tests of signals, pipes and what two processes share. */
  start(args, options) {
    const started = launch(process.execPath, [CLI, ...args], { cwd: this.root, env: this.env, ...options });
    this.defer(() => started.child.kill() && started.ended);
    return started;
  }

  #runCli(args, streams) {
    const environment = Object.fromEntries(Object.entries(this.env).filter(([, value]) => value !== undefined));
    return runCli(args.map(String), { cwd: this.root, environment, waits: this.waits, ...streams });
  }

  /** Calls the CLI in this process, with an empty stdin. Resolves as `ended` does. */
  async cli(...args) {
    const streams = { stdout: new PassThrough(), stderr: new PassThrough() };
    const output = gather(streams);
    const code = await this.#runCli(args, { stdin: Readable.from([]), ...streams });
    await Promise.all(Object.values(streams).map((stream) => finished(stream.end())));
    return outcome(code, output);
  }

  /** Runs a plan through the CLI, and returns its result with the exit code. */
  async run(plan, ...flags) {
    const { code, json } = await this.cli("run", this.write("plan.json", plan), "--yes", "--json", ...flags);
    return { code, ...json };
  }

  /** Every item of a view. */
  async items(id, view) {
    return (await this.cli("inspect", id, "--view", view, "--limit", "1000", "--json")).json.items;
  }

  /** A client's transport to `serve` in this process. Closing it waits for the server to end. */
  #serveInProcess(args) {
    const [stdin, stdout] = [new PassThrough(), new PassThrough()];
    const served = this.#runCli(["serve", ...args], { stdin, stdout, stderr: process.stderr });
    // The framing is the same in both directions, and only the server's transport takes streams.
    const transport = new StdioServerTransport(stdout, stdin);
    transport.close = async () => {
      stdin.end();
      await served;
    };
    void served.finally(() => transport.onclose?.());
    return transport;
  }

  /**
   * Connects an SDK client to `shakedown serve`. With `elicit`, the client offers elicitation. With `spawned`, the
   * server is a process of its own, and has a `pid`.
   */
  async connect({ args = [], elicit, spawned = false } = {}) {
    const client = new Client({ name: "test", version: "1" }, { capabilities: elicit ? { elicitation: {} } : {} });
    if (elicit) client.setRequestHandler(ElicitRequestSchema, elicit);
    const transport = spawned
      ? new StdioClientTransport({
          command: process.execPath,
          args: [CLI, "serve", ...args],
          cwd: this.root,
          env: this.env,
        })
      : this.#serveInProcess(args);
    await client.connect(transport);
    this.defer(() => client.close());
    // With the list, the client checks every result against its tool's output schema.
    const { tools } = await client.listTools();
    const raw = (name, input, options) =>
      client.callTool({ name, arguments: input }, undefined, { timeout: 170_000, ...options });
    const call = async (name, input, options) => {
      const result = await raw(name, input, options);
      if (result.isError) throw new Error(result.content[0].text);
      return result.structuredContent;
    };
    const run = async (plan, waitMs = 160_000) => {
      const { digest } = await call("plan", plan);
      await call("approve", { digest });
      return call("run", { digest, waitMs });
    };
    return { client, pid: transport.pid, tools, raw, call, run };
  }

  /** Shakedown's temporary folders that are still there. */
  leftovers() {
    return readdirSync(this.tmp).filter((name) => name.startsWith("shakedown-"));
  }

  async remove() {
    for (const cleanup of this.#cleanups) await cleanup();
    rmSync(this.#base, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Which of these processes are running. A zombie is not. */
export function alive(pids) {
  includeOlderProcesses();
  const running = new Set(processTable().map(({ pid }) => pid));
  return pids.filter((pid) => running.has(pid));
}
