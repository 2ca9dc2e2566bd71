// Plans and a client for the fixture whose ids are above 2^53.
import { createInterface } from "node:readline";
import { fixture } from "./plans.js";

export const ID = "2574604874062343519";
const ROUNDED = String(Number(ID));
export const SERVER = [process.execPath, fixture("big-ids.mjs")];
export const target = (env) => ({ command: SERVER[0], args: SERVER.slice(1), env });
export const GET = { call: { tool: "get", arguments: { id: 1n } }, expect: { succeeds: true } };

/** JSON text in which each `1n` is the id. */
export const written = (value) => JSON.stringify(value, (_, item) => (item === 1n ? "@" : item)).replaceAll('"@"', ID);
/** The id as a number, in JSON or in JSON that is itself in a string. */
const AS_NUMBER = new RegExp(`id\\\\*": ?${ID}\\b`);

export function expectExact(expect, text) {
  expect(text).toMatch(AS_NUMBER);
  expect(text).not.toMatch(new RegExp(`${ROUNDED}|"${ID}`));
}

/** Talks to a command of the CLI in lines of text, as the SDKs would round. `ask` takes a request's JSON text. */
export async function talkTo(project, ...args) {
  const { child, ended } = project.start(args, { stdio: "pipe" });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ask = async (method, params, id = 7) => {
    child.stdin.write(`${written({ jsonrpc: "2.0", id, method, params })}\n`);
    return (await lines.next()).value;
  };
  await ask("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "t", version: "1" } });
  child.stdin.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
  const call = (name, given, id) => ask("tools/call", { name, arguments: given }, id);
  return { ask, call, close: () => child.stdin.end() && ended };
}

export const runFile = async (project, plan) => {
  const { json } = await project.cli("run", project.write("plan.json", written(plan)), "--yes", "--json");
  return json;
};

export const deposits = (BUG) => ({
  target: target({ DATA: "{{dir}}", BUG }),
  scenarios: [{ call: { tool: "deposit", arguments: { amount: 5, memo: "{{token}}", id: 1n } } }],
  faults: ["race"],
});
