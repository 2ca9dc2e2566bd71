// Kills Shakedown itself at seeded moments, and says what that left behind or lost. It needs Linux, with prlimit.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { seeded } from "../../dist/src/engine/base/random.js";
import { until } from "../../dist/src/engine/base/wait.js";
import { sqliteDriver } from "../../dist/store/driver.js";
import { Store } from "../../dist/store/store.js";
import { claude } from "../capture/support.js";
import { CLI, launch, Project, ROOT } from "./scratch-project.js";

/** A limit for a stuck guard on a busy machine. */
const CLEAN_UP_MS = 60_000;
/** So that some kills come as a command ends, and just after. */
const OVERSHOOT = 1.1;
const IDS = /\b(?:r|f|t|rec)_[A-Za-z0-9]{8}\b/g;
const STORE = ".shakedown/evidence.db";

/** The demo's server with a timer, so that it does not end by itself when we do. */
const SERVER = [process.execPath, "stays.mjs"];
const STAYS = 'setInterval(() => {}, 1000); await import("./server.mjs");';
const DEMO = JSON.parse(readFileSync(join(ROOT, "demo/plan.json"), "utf8"));
const PLAN = {
  ...DEMO,
  target: { ...DEMO.target, command: SERVER[0], args: SERVER.slice(1) },
  faults: ["lost-reply", "kill", "stall"],
  limits: { exitMs: 100 },
};

function withStore(project, read) {
  if (!existsSync(project.path(STORE))) return undefined;
  const store = new Store(project.path(STORE));
  try {
    return read(store);
  } finally {
    store.close();
  }
}

/** Each uses one command as its users do, and adds to `told` what it learns to be stored. A kill may end it anywhere. */
const USES = {
  check: {
    args: ["check", "--yes", "--budget", "4", "--env", "ORDERS_FILE=orders.json", "--", process.execPath, "server.mjs"],
    use: ({ ended }) => ended,
  },
  run: { args: ["run", "plan.json", "--yes"], use: ({ ended }) => ended },
  proxy: {
    args: ["proxy", "--", ...SERVER],
    async use({ child, ended }, project, told) {
      const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
      for (let id = 0; id < 200; id++) {
        const request = id === 0 ? { method: "initialize" } : { method: "tools/call", params: { name: "list_orders" } };
        child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`);
        if ((await replies.next()).done) return;
        if (id % 20 !== 0) continue;
        await sleep(20);
        for (const row of withStore(project, ({ recordings }) => recordings.page(undefined, 1)) ?? [])
          told.calls.set(row.id, row.calls);
      }
      child.kill();
      await ended;
    },
  },
  hook: {
    args: ["hook", "claude-code"],
    async use({ child, ended }, project, told) {
      // The end of a turn also moves all earlier calls into the store.
      const command = told.hooks++ % 3 === 2 ? undefined : `make target-${told.hooks}-`;
      const payload = command ? claude.failing(command) : claude.stop();
      child.stdin.end(JSON.stringify({ session_id: "s1", cwd: project.root, ...payload }));
      if ((await ended).code === 0 && command) told.commands.push(command);
    },
  },
  ui: {
    args: ["ui", "--no-open"],
    async use({ child, ended, output }, _, told) {
      await Promise.race([once(child.stdout, "data"), ended]);
      const address = output.stdout.trim();
      const ask = async (route, input) => {
        const headers = { origin: new URL(address).origin, "content-type": "application/json" };
        const options = input && { method: "POST", headers, body: JSON.stringify(input) };
        const text = await (await fetch(`${address}api/${route}`, options)).text();
        for (const id of text.match(IDS) ?? []) told.ids.add(id);
        return JSON.parse(text);
      };
      const plan = { file: "plan.json", digest: (await ask("plan?file=plan.json")).digest };
      await ask("approve", plan);
      const { run } = await ask("run", plan);
      while ((await ask(`run?id=${run}`)).line.tone === "running") await sleep(100);
      child.kill("SIGINT");
      await ended;
    },
  },
};

export const COMMANDS = Object.keys(USES);

/** Every descendant inherits the limit on file locks, which nothing enforces. Shakedown's own marks are not relied on. */
function processesWith(mark) {
  const marked = new RegExp(`^Max file locks +${mark} `, "m");
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const read = (file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
      const isLeft = /^\d+$/.test(pid) && marked.test(read("limits")) && !/^State:\s+Z/m.test(read("status"));
      return isLeft ? { pid: Number(pid), line: read("cmdline").replaceAll("\0", " ").slice(0, 120) } : [];
    } catch {
      return [];
    }
  });
}

function lostFrom(store, { ids, calls }) {
  const tables = { r: store.runs, f: store.findings, t: store.trials };
  const isKept = (id) => tables[id.split("_")[0]]?.get(id) ?? store.recordings.find(id);
  const [runs, recordings] = [store.runs.page(undefined, 2), store.recordings.page(undefined, 2)];
  const streams = [...runs.flatMap(({ id }) => [...store.trials.each(id)]), ...recordings];
  return [
    ...[...ids].filter((id) => !isKept(id)).map((id) => `${id} was named, and is not in the store`),
    ...[...calls].filter(([id, seen]) => !(store.recordings.find(id)?.calls >= seen)).map(([id]) => `${id} lost calls`),
    ...streams
      .filter(({ id, chain }) => store.events.firstAltered(id, chain ?? undefined))
      .map(({ id }) => `${id} has a broken chain`),
    ...[...runs, ...recordings]
      .filter(({ status }) => /^(running|recording)$/.test(status))
      .map(({ id }) => `${id} still seems to run`),
  ];
}

/** One project, whose store goes through one kill after another. */
export class KilledProject {
  project = new Project();
  #told = { ids: new Set(), calls: new Map(), commands: [], hooks: 0 };
  #usualMs = {};
  #files;

  constructor() {
    const { project } = this;
    for (const name of ["server.mjs", "orders.mjs"]) cpSync(join(ROOT, "demo", name), project.path(name));
    project.write("stays.mjs", STAYS);
    project.write("plan.json", PLAN);
    project.env.ORDERS_FILE = project.path("never-written.json");
    this.#files = [".shakedown", ...readdirSync(project.root)];
  }

  /** Kills the command of this point at its seeded share of a whole use. Resolves to what is wrong afterwards. */
  async killAt(seed, point) {
    const command = COMMANDS[point % COMMANDS.length];
    this.#usualMs[command] ??= (await this.#use(command)).ms;
    const afterMs = Math.round(seeded(seed, point)() * OVERSHOOT * this.#usualMs[command]);
    const { wasKilled, problems, ms } = await this.#use(command, afterMs);
    // The machine may have been busier when the command was first timed.
    if (!wasKilled) this.#usualMs[command] = ms;
    return {
      command,
      wasKilled,
      problems: problems.map((problem) => `Point ${point}, ${command} at ${afterMs} ms: ${problem}.`),
    };
  }

  /** What is wrong with the store as a whole. */
  async finish() {
    const { project } = this;
    const review = (await project.cli("review", "--json")).stdout;
    const sqlite = new (sqliteDriver())(project.path(STORE));
    const integrity = sqlite.pragma("integrity_check", { simple: true });
    sqlite.close();
    await project.remove();
    return [
      ...(integrity === "ok" ? [] : [`The store is damaged: ${integrity}`]),
      ...this.#told.commands.flatMap((command) => {
        const times = review.split(command).length - 1;
        return times > 0 ? [] : `The hook that captured "${command}" ended, and the review lacks it.`;
      }),
    ];
  }

  async #use(command, killAfterMs) {
    const { project } = this;
    const told = this.#told;
    const [mark, began] = [randomInt(1e9, 2e9), performance.now()];
    const words = [`--locks=${mark}:`, "--", process.execPath, CLI, ...USES[command].args];
    const started = launch("prlimit", words, { cwd: project.root, env: project.env, stdio: "pipe" });
    const { child, output } = started;
    child.stdin.on("error", () => {});
    const exited = once(child, "exit");
    const timer = killAfterMs === undefined ? undefined : setTimeout(() => child.kill("SIGKILL"), killAfterMs);
    // What it has left may hold its pipes open.
    const using = USES[command].use({ ...started, ended: exited.then(([code]) => ({ code })) }, project, told);
    const failure = await Promise.race([using, exited.then(() => sleep(100))]).then(
      () => undefined,
      (error) => error,
    );
    if (failure && killAfterMs === undefined) throw failure;
    const [, signal] = await exited;
    const ms = performance.now() - began;
    clearTimeout(timer);
    await until(() => processesWith(mark).length === 0, CLEAN_UP_MS);
    const left = processesWith(mark);
    for (const { pid } of left) process.kill(pid, "SIGKILL");
    await using.catch(() => {});
    for (const id of (output.stdout + output.stderr).match(IDS) ?? []) told.ids.add(id);
    const problems = [
      ...left.map(({ line }) => `it left the process ${line}`),
      ...this.#leftOnDisk(),
      ...(withStore(project, (store) => lostFrom(store, told)) ?? [...told.ids].map((id) => `no store has ${id}`)),
    ];
    told.ids.clear();
    return { ms, wasKilled: signal === "SIGKILL", problems };
  }

  /** A stand-in's certificates and a confinement's layers are in the temporary folder. Each is told once. */
  #leftOnDisk() {
    const { project } = this;
    const mounts = readFileSync("/proc/self/mountinfo", "utf8")
      .split("\n")
      .filter((line) => line.includes(project.tmp));
    const names = [
      ...readdirSync(project.root),
      ...readdirSync(project.tmp).map((name) => `$TMPDIR/${name}`),
      ...mounts,
    ];
    const fresh = names.filter((name) => !this.#files.includes(name));
    this.#files.push(...fresh);
    return fresh.map((name) => `it left ${name}`);
  }
}
