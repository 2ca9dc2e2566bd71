import { resolve } from "node:path";
import { type JsonObject, objectOf } from "../base/json.js";
import { named } from "../base/quote.js";
import { within } from "../base/wait.js";
import { Inconclusive } from "../model/event.js";
import { callsOf, type Part } from "../model/history.js";
import { textsOf } from "../model/mcp.js";
import type { Observe } from "../model/plan.js";
import { readFiles } from "../observers/files.js";
import { fillText, isPerCall, type Lookup } from "../plan/placeholders.js";
import { safeEnvironment } from "../process/environment.js";
import { ProcessTree } from "../process/process-tree.js";
import { MAX_FRAME_BYTES } from "../protocol/framing.js";
import { problemOf } from "../protocol/peer.js";
import { complete } from "./caller.js";
import type { Trial } from "./trial.js";

/** Reads the state. Before any call, a per-call observer asks about the first one, to learn what absence looks like. */
export async function readState(trial: Trial, observe: Observe): Promise<Part[]> {
  if (!isPerCall(observe)) return readOnce(trial, observe, trial.caller.lookup());
  const calls = callsOf(trial.history);
  const parts: Part[] = [];
  for (const { text, n } of calls.length > 0 ? calls : [{ text: trial.caller.token("call", 1), n: 1 }]) {
    const read = await readOnce(trial, observe, trial.caller.lookup({ token: text, n }));
    parts.push(...read.map((part) => ({ ...part, n })));
  }
  return parts;
}

async function readOnce(trial: Trial, observe: Observe, lookup: Lookup): Promise<Part[]> {
  const { tool, resource, command, files = "." } = observe;
  if (tool) {
    const filled = trial.caller.fill(trial.session, { tool, arguments: observe.arguments }, lookup);
    return query(trial, tool, "tools/call", { name: tool, arguments: filled });
  }
  if (resource) return query(trial, "resource", "resources/read", { uri: fillText(resource, lookup) });
  if (command) return [await runCommand(trial, command, lookup)];
  const seeded = Object.keys(trial.history.scenario?.files ?? {});
  return readFiles(trial.dir, resolve(trial.dir, fillText(files, lookup)), (path) => seeded.includes(path));
}

async function query(trial: Trial, name: string, method: string, params: JsonObject): Promise<Part[]> {
  const { peer } = trial.session;
  const answer = await complete(peer.request(method, params), (extra) => peer.request(method, { ...params, ...extra }));
  if (answer.kind === "none")
    throw new Inconclusive(`The state was not read: ${named(name)} got ${problemOf(answer)}.`);
  if (answer.kind === "error") return [{ name, role: "data", failed: true, text: problemOf(answer) ?? "" }];
  if (answer.result.resultType === "input_required")
    throw new Inconclusive(`The state was not read: ${named(name)} asks for input.`);
  const texts = textsOf(answer.result);
  if (objectOf(answer.result).isError === true) return [{ name, role: "data", failed: true, text: texts.join("\n") }];
  return texts.map((text) => ({ name, role: "data", text }));
}

/** The command runs in the project root, with the target's environment. Its stdout is the state. */
async function runCommand(trial: Trial, words: readonly string[], lookup: Lookup): Promise<Part> {
  const { place, plan } = trial.context;
  const [command = "", ...args] = words.map((word) => fillText(word, lookup));
  const env = trial.context.command(lookup)?.env ?? safeEnvironment(place.environment);
  const tree = new ProcessTree({ command, args, cwd: place.root, env }, trial.scratch);
  const output = { stdout: "", stderr: "" };
  try {
    tree.child.stdin.end();
    for (const name of ["stdout", "stderr"] as const) {
      tree.child[name].setEncoding("utf8").on("data", (text: string) => {
        if (output[name].length > MAX_FRAME_BYTES)
          trial.abort("The observe command wrote more than the limit of 32 MiB.");
        else output[name] += text;
      });
    }
    const exit = await within(
      tree.drained.then(() => tree.exited),
      plan.limits.startMs,
      trial.signal,
    );
    if (!exit)
      throw new Inconclusive(`The state was not read: ${named(command)} did not end in ${plan.limits.startMs} ms.`);
    if (exit.error)
      throw new Inconclusive(`The observe command ${named(command)} cannot be run (${exit.error.code}). Correct it.`);
    if (exit.code === 0) return { name: command, role: "data", text: output.stdout };
    return {
      name: command,
      role: "data",
      failed: true,
      text: `exit ${exit.code ?? exit.signal}: ${output.stderr}${output.stdout}`,
    };
  } finally {
    await tree.destroy();
  }
}
