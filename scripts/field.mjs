// Runs `check` on published servers, offline, and prints the funnel. It fails if under 80% of those that start get a
// conclusive verdict on a writing tool, or on any error that test/field/servers.json does not list as confirmed.
// Usage: npm run field -- [--budget SECONDS] [NAME...]
// Installing is the only step that uses the network. SHAKEDOWN_FIELD_CACHE names the folder for it.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { checkOffline } from "./field/check.mjs";
import { failuresOf, funnelOf, lineOf, scoreOf } from "./field/funnel.mjs";
import { install } from "./field/install.mjs";
import { canRunOffline } from "./offline.mjs";

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const { values, positionals } = parseArgs({ options: { budget: { type: "string" } }, allowPositionals: true });
const pinned = JSON.parse(readFileSync(join(import.meta.dirname, "../test/field/servers.json"), "utf8"));
const namesOf = (servers) => servers.map(({ name }) => name).join(", ");

const unknown = positionals.filter((word) => !pinned.some(({ name }) => name === word));
if (unknown.length > 0) refuse(`No server is named ${unknown.join(" or ")}. Choose from: ${namesOf(pinned)}.`);
const servers = pinned.filter(({ name }) => positionals.length === 0 || positionals.includes(name));

// A server that fails on an older Node would leave the funnel, and so raise the score.
const newestNode = Math.max(...servers.map(({ node = 0 }) => node));
const serversNode = execFileSync("node", ["-p", "process.versions.node"], { encoding: "utf8" }).trim();
if (Number.parseInt(serversNode, 10) < newestNode)
  refuse(
    `Node ${newestNode} or later is needed for ${namesOf(servers.filter(({ node }) => node === newestNode))}, and the one on PATH is ${serversNode}. Use a newer Node, or name the other servers.`,
  );
if (!canRunOffline())
  refuse(
    "Published servers are run only in a network namespace, and none can be made here. Use Linux with unshare, nsenter and ip, as root or with user namespaces allowed.",
  );

const cache = resolve(process.env.SHAKEDOWN_FIELD_CACHE || join(homedir(), ".cache/shakedown-field"));
const commands = servers.map((server) => install(server, cache));

const evidence = mkdtempSync(join(tmpdir(), "field-"));
console.log(`The results and their evidence go to ${evidence}.\n`);
const width = Math.max(...servers.map(({ name }) => name.length));
const scores = [];
for (const [index, server] of servers.entries()) {
  const folder = join(evidence, server.name);
  const score = scoreOf(server, await checkOffline(server, commands[index], { folder, budget: values.budget }));
  scores.push(score);
  console.log(`${server.name.padEnd(width)}  ${lineOf(score)}`);
}

const failures = failuresOf(scores);
console.log(["", funnelOf(scores), ...failures].join("\n"));
process.exitCode = failures.length === 0 ? 0 : 1;
