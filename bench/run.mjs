// Measures each line of docs/performance.md beside its baseline. Usage: npm run bench -- [NAME...]

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { until } from "../dist/src/engine/base/wait.js";
import { FAULT_NAMES } from "../dist/src/engine/model/plan.js";
import { draftScenarios } from "../dist/src/engine/plan/draft/draft.js";
import { freePort, isListening } from "../dist/src/engine/process/ports.js";
import { Workspace } from "../dist/src/engine/project/workspace.js";
import { inspect } from "../dist/src/tools/inspect.js";
import { Chain } from "../dist/store/events.js";
import { largeStore } from "../test/support/large-store.js";
import { launchBrowser } from "../test/support/ui.js";
import {
  CLI,
  connect,
  cwd,
  median,
  medians,
  node,
  peakMemory,
  published,
  ROOT,
  row,
  timed,
  writePlan,
} from "./measure.mjs";
import { RUNS } from "./runs.mjs";

const EVERYTHING = published("everything-2026.8.31");
const ECHO = { name: "echo", arguments: { message: "hello" } };

async function echoes(call, calls = 2000) {
  const times = [];
  for (let made = 0; made < calls; made++) times.push(await timed(call));
  return median(times);
}

async function echoesOnStdio(args, calls) {
  const { request, close } = await connect(...args);
  return echoes(() => request("tools/call", ECHO), calls).finally(close);
}

async function echoesThroughMcpProxy() {
  const url = new URL(`http://127.0.0.1:${await freePort()}/mcp`);
  const bin = join(ROOT, "node_modules/mcp-proxy/dist/bin/mcp-proxy.mjs");
  const child = spawn(
    process.execPath,
    [bin, "--host", url.hostname, "--port", url.port, "--", process.execPath, EVERYTHING],
    { stdio: "ignore" },
  );
  const client = new Client({ name: "bench", version: "1" });
  try {
    await until(() => isListening({ url }), 30_000);
    await client.connect(new StreamableHTTPClientTransport(url));
    return await echoes(() => client.callTool(ECHO), 500);
  } finally {
    await client.close();
    child.kill();
    await once(child, "exit");
  }
}

/** A store with this many events, in trials of a hundred, and a way to time a page from its middle. */
function storeOf(events) {
  const workspace = new Workspace({ cwd, store: `${events}.db` });
  const { store } = workspace;
  const run = store.runs.create({ kind: "plan", digest: "", title: "bench", plan: {}, approvedBy: "", seal: "" });
  const body = JSON.stringify({ session: 1, message: { jsonrpc: "2.0", id: 1, method: "tools/call", params: ECHO } });
  store.transaction(() => {
    for (let trial = 0; trial < events / 100; trial++) {
      const chain = new Chain(`t_${trial}`);
      store.trials.create(chain.stream, run, {});
      store.events.append(Array.from({ length: 100 }, (_, at) => chain.next(at, "sent", body)));
    }
  });
  return () => timed(() => inspect.handle({ id: `t_${events / 200}`, view: "frames" }, { workspace, surface: "mcp" }));
}

const LINES = {
  ...RUNS,
  async check() {
    const server = published("memory-2026.8.31");
    const wholes = [];
    const toFirstFinding = async () => {
      const began = performance.now();
      const child = spawn(process.execPath, [CLI, "check", "--yes", "--", process.execPath, server], {
        cwd,
        stdio: ["ignore", "ignore", "pipe"],
      });
      let first;
      for await (const line of createInterface({ input: child.stderr }))
        if (line.startsWith("error ")) first ??= performance.now() - began;
      wholes.push(performance.now() - began);
      if (!first) throw new Error("check announced no error on the memory server");
      return first;
    };
    const bare = async () => (await medians(3, () => timed(async () => (await connect(server)).close())))[0];
    const [first, start] = await medians(3, toFirstFinding, bare);
    row("`check` on the memory server to its first error, against one bare start", first, start, "≤ 15×");
    row("The same to its end, against a minute", median(wholes), 60_000, "≤ 1×");
  },
  async upstream() {
    const server = join(ROOT, "bench/wrapper.mjs");
    const api = createServer((_, response) => response.end("[]")).listen(0, "127.0.0.1");
    await once(api, "listening");
    const run = async (API, more) => {
      const target = { command: process.execPath, args: [server], env: { API } };
      const file = writePlan("wrapper.json", { target, scenarios: [{ call: { tool: "list" } }], ...more });
      const { run: id, verdict } = JSON.parse(await node(CLI, "run", file, "--yes", "--json"));
      if (verdict !== "pass") throw new Error(`${id} is ${verdict}`);
      const { store } = new Workspace({ cwd });
      return [...store.trials.each(id)].map((trial) => ({
        ...trial,
        starts: [...store.events.each(trial.id, ["ready"])].length,
      }));
    };
    const oneTrial = (API, upstream) => async () =>
      median((await run(API, { upstream, faults: [], limits: { repeat: 15 } })).map(({ ms }) => ms));
    const [beside, without] = await medians(
      5,
      oneTrial("{{upstream}}", {}),
      oneTrial(`http://127.0.0.1:${api.address().port}`),
    );
    api.close();
    row("A trial with the stand-in, against one with a bare API on loopback", beside, without, "≤ 1.1×");
    const faults = FAULT_NAMES.filter((name) => name.startsWith("upstream-"));
    let starts = 0;
    const [five, start] = await medians(
      3,
      () =>
        timed(async () => {
          starts = (await run("https://api.notes.test", { upstream: {}, faults })).reduce(
            (sum, one) => sum + one.starts,
            0,
          );
        }),
      () => timed(async () => (await connect(server)).close()),
    );
    row(
      `The five faults of an API, with ${starts} starts, against 12 bare starts and one timeout`,
      five,
      12 * start + 10_000,
      "≤ 1×",
    );
  },
  async cli() {
    const plan = join(ROOT, "examples/memory.json");
    const [empty, help, planned] = await medians(
      15,
      ...[
        ["-e", ""],
        [CLI, "--help"],
        [CLI, "plan", plan],
      ].map((args) => () => timed(() => node(...args))),
    );
    row('`--help`, against `node -e ""`', help, empty, "≤ 2.5×");
    row('`plan`, against `node -e ""`', planned, empty, "≤ 4×");
  },
  async hook() {
    const call = {
      tool_name: "mcp__notes__add",
      tool_input: { text: "a" },
      tool_response: [{ type: "text", text: "ok" }],
    };
    const input = JSON.stringify({ hook_event_name: "PostToolUse", session_id: "bench", cwd, ...call });
    const start =
      (...args) =>
      () =>
        timed(() => execFileSync(process.execPath, args, { cwd, input }));
    row(
      '`hook`, against `node -e ""`',
      ...(await medians(31, start(CLI, "hook", "claude-code"), start("-e", ""))),
      "≤ 2×",
    );
  },
  async recording() {
    const texts = join(ROOT, "bench/long-texts.mjs");
    const calls = async (args, megabytes) => {
      const { request, close } = await connect(...args);
      for (let n = 0; n < megabytes * 10; n++) await request("tools/call", { name: "read", arguments: { n } });
      await close();
    };
    for (const size of [10, 100])
      await calls([CLI, "proxy", "--name", `mb${size}`, "--", process.execPath, texts], size);
    const uses = {
      inspect: (flags, size) => node(...flags, CLI, "inspect", `mb${size}`),
      replay: (flags, size) => calls([...flags, CLI, "replay", `mb${size}`], size),
      export: (flags, size) => node(...flags, CLI, "export", `mb${size}`),
    };
    for (const [name, use] of Object.entries(uses)) {
      const peak = (size) => peakMemory((flags) => use(flags, size));
      row(
        `Peak memory of \`${name}\` for a recording of 100 MB, against 10 MB`,
        await peak(100),
        await peak(10),
        "≤ 1.5×",
        "MiB",
      );
    }
  },
  async serve() {
    const toList =
      (...args) =>
      async () => {
        const began = performance.now();
        const { request, close } = await connect(...args);
        await request("tools/list", {});
        const ms = performance.now() - began;
        await close();
        return ms;
      };
    row(
      "`serve` to `tools/list`, against a one-tool SDK server",
      ...(await medians(11, toList(CLI, "serve"), toList(join(ROOT, "bench/one-tool.mjs")))),
      "≤ 1.2×",
    );
  },
  async proxy() {
    const [direct, proxied] = await medians(
      3,
      () => echoesOnStdio([EVERYTHING]),
      () => echoesOnStdio([CLI, "proxy", "--", process.execPath, EVERYTHING]),
    );
    row("Median `echo` through `proxy`, recording, against direct", proxied, direct, "≤ 2×");
    row("The same through `mcp-proxy`, over HTTP with an SDK client", await echoesThroughMcpProxy(), direct, "");
  },
  async behind() {
    const server = join(ROOT, "bench/large-state.mjs");
    const sides = [
      await connect(CLI, "proxy", "--", process.execPath, server, cwd, "10"),
      await connect(server, cwd, "10"),
    ];
    const small =
      ({ send, request }) =>
      () => {
        send({ id: "large", method: "tools/call", params: { name: "list", arguments: {} } });
        return timed(() => request("tools/list", {}));
      };
    // The pause lets the proxy store the last reply, as it would between an agent's calls.
    const [proxied, direct] = await medians(11, ...sides.map(small), () => sleep(1500));
    await Promise.all(sides.map(({ close }) => close()));
    row("A small message behind a 10 MB reply in `proxy`, against direct", proxied, direct, "≤ 2×");
  },
  async repeat() {
    const loop = 'for (let n = 0; n < 200; n++) child_process.spawnSync("true")';
    const [ours, bare] = await medians(
      3,
      () => timed(() => node(CLI, "repeat", "--times", "200", "--yes", "--json", "--", "true")),
      () => timed(() => node("-e", loop)),
    );
    row("One of 200 repeats of `true`, against a spawn loop", ours / 200, bare / 200, "≤ 3 ms more");
  },
  async inspect() {
    row(
      "An `inspect` page with a million events, against 100,000",
      ...(await medians(101, storeOf(1_000_000), storeOf(100_000))),
      "≤ 1.5×",
    );
  },
  async ui() {
    const browser = await launchBrowser();
    const page = await browser.newPage();
    const [large, small] = await Promise.all(
      Object.entries({ large: { runs: 1000, events: 50_000 }, small: { runs: 10, events: 10 } }).map(
        async ([name, size]) => {
          const ids = largeStore(join(cwd, `${name}.db`), size);
          const child = spawn(process.execPath, [CLI, "ui", "--no-open", "--store", `${name}.db`], {
            cwd,
            stdio: ["ignore", "pipe", "ignore"],
          });
          return { ids, child, address: String((await once(child.stdout, "data"))[0]).trim() };
        },
      ),
    );
    const views = {
      "list of runs": [() => "runs", ".list li"],
      "search of the runs": [() => "runs?text=lost-write", ".list li"],
      run: [({ run }) => `run/${run}`, ".trials td"],
      finding: [({ finding }) => `finding/${finding}`, ".bar"],
      trial: [({ trial }) => `trial/${trial}`, ".events td"],
    };
    try {
      for (const [name, [viewOf, last]] of Object.entries(views)) {
        const open =
          ({ address, ids }) =>
          async () => {
            await page.goto("about:blank");
            await page.goto(`${address}#/${viewOf(ids)}`, { waitUntil: "commit" });
            // By the page's own clock, which began with the navigation.
            return (
              await page.waitForFunction((selector) => document.querySelector(selector) && performance.now(), last)
            ).jsonValue();
          };
        row(
          `The UI's ${name} with 1,000 runs and 50,000 events, against ten`,
          ...(await medians(15, open(large), open(small))),
          "≤ 2×",
        );
      }
    } finally {
      await browser.close();
      await Promise.all([large, small].map(({ child }) => child.kill() && once(child, "exit")));
    }
  },
  async draft() {
    const draft = (amount) => {
      const tools = Array.from({ length: amount }, (_, at) => {
        const [verb, thing] = [["create", "get", "update", "list"][at % 4], `thing${at >> 2}`];
        const required = { create: ["title"], get: [`${thing}Id`], update: [`${thing}Id`, "title"] }[verb];
        return { name: `${verb}_project_${thing}`, inputSchema: { type: "object", required } };
      });
      // Equal work in each timing, or the shorter one would escape the scheduler and the collector.
      const rounds = 1000 / amount;
      return async () =>
        (await timed(async () => Array.from({ length: rounds }, () => draftScenarios(tools)))) / rounds;
    };
    row("Drafting for 1,000 tools, against 100", ...(await medians(11, draft(1000), draft(100))), "≤ 11×");
  },
  async state() {
    const run = (megabytes, flags = []) => {
      const file = writePlan(`state-${megabytes}.json`, {
        target: {
          command: process.execPath,
          args: [join(ROOT, "bench/large-state.mjs"), "{{dir}}", String(megabytes)],
        },
        scenarios: [{ call: { tool: "add", arguments: { text: "{{token}}" } }, observe: { tool: "list" } }],
        faults: ["lost-reply"],
      });
      return node(...flags, CLI, "run", file, "--yes", "--json").then((output) => {
        if (JSON.parse(output).verdict !== "pass") throw new Error(output);
      });
    };
    const [empty, one, ten] = await medians(3, ...[0, 1, 10].map((megabytes) => () => timed(() => run(megabytes))));
    row("`lost-reply` on a 1 MB state, against an empty one", one, empty, "≤ 4×");
    row("The same on 10 MB, against 1 MB", ten, one, "≤ 10×");
    const peak = (megabytes) => peakMemory((flags) => run(megabytes, flags));
    row("Its peak memory on 10 MB, against 1 MB", await peak(10), await peak(1), "≤ 10×", "MiB");
  },
  async memory() {
    const demo = JSON.parse(readFileSync(join(ROOT, "demo/plan.json"), "utf8"));
    const file = writePlan("demo.json", { ...demo, target: { ...demo.target, args: [join(ROOT, "demo/server.mjs")] } });
    const trials = (rounds) =>
      peakMemory((flags) => node(...flags, CLI, "run", file, "--yes", "--json", "--repeat", String(rounds)));
    row("Peak memory for 240 trials, against 24", await trials(120), await trials(12), "≤ 1.5×", "MiB");
    const calls = (amount) =>
      peakMemory((flags) => echoesOnStdio([...flags, CLI, "proxy", "--", process.execPath, EVERYTHING], amount));
    row("Peak memory for 20,000 proxied calls, against 2,000", await calls(20_000), await calls(2000), "≤ 1.5×", "MiB");
  },
};

const wanted = process.argv.slice(2);
try {
  console.log("| What | Measured | Baseline | Ratio | Reach |\n| --- | --- | --- | --- | --- |");
  for (const [name, measure] of Object.entries(LINES))
    if (wanted.length === 0 || wanted.includes(name)) await measure();
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
