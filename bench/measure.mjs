// Ways to time things, and the scratch project in which they run.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { safeEnvironment } from "../dist/src/engine/process/environment.js";

export const ROOT = join(import.meta.dirname, "..");
export const CLI = join(ROOT, "dist/src/cli/main.js");
export const cwd = mkdtempSync(join(tmpdir(), "bench-"));
export const published = (alias) => join(ROOT, "node_modules", alias, "dist/index.js");

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const figure = (value, unit) => `${Number(value.toPrecision(3))} ${unit}`;
export const row = (what, ours, baseline, reach, unit = "ms") =>
  console.log(
    `| ${what} | ${figure(ours, unit)} | ${figure(baseline, unit)} | ${(ours / baseline).toFixed(2)}× | ${reach} |`,
  );

export function writePlan(name, plan) {
  writeFileSync(join(cwd, name), JSON.stringify(plan));
  return name;
}

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The median of each measure. They take turns, so that a change in the machine's load falls on all alike. */
export async function medians(rounds, ...measures) {
  const samples = measures.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, measure] of measures.entries()) samples[index].push(await measure());
  return samples.map(median);
}

/** Runs Node to its end and returns its stdout. */
export async function node(...args) {
  const child = spawn(process.execPath, args, { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const chunks = await child.stdout.toArray();
  const [code] = child.exitCode === null ? await once(child, "exit") : [child.exitCode];
  if (code > 1) throw new Error(`node ${args.join(" ")} exited with ${code}`);
  return Buffer.concat(chunks).toString();
}

/** A bare JSON-RPC client on a server's pipes, after the handshake. The server has the environment that a target gets. */
export async function connect(...args) {
  const child = spawn(process.execPath, args, {
    cwd,
    env: safeEnvironment(process.env),
    stdio: ["pipe", "pipe", "ignore"],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let id = 0;
  const request = async (method, params) => {
    send({ id: ++id, method, params });
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      if (message.id === id && !message.method) return message.result;
    }
  };
  await request("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  });
  send({ method: "notifications/initialized" });
  return { send, request, close: () => child.stdin.end() && once(child, "exit") };
}

/** Runs `work` with the Node flags that make a process report its peak memory, and returns that in MiB. */
export async function peakMemory(work) {
  const [hook, file] = ["peak.cjs", "peak"].map((name) => join(cwd, name));
  writeFileSync(
    hook,
    `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(file)}, String(process.resourceUsage().maxRSS)));`,
  );
  await work(["--require", hook]);
  return Number(readFileSync(file, "utf8")) / 1024;
}
