// Runs `check` on one server. The namespace and the home are ours, so they hold even if its own confinement does not.
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasNetworkNamespaces, NetworkNamespace } from "../../dist/src/engine/process/network-namespace.js";
import { CLI } from "../runs.mjs";

export const canRunOffline = hasNetworkNamespaces;

/**
 * Gives what `check --json` printed, or `{ crash }` where that is no result. `folder` is left with result.json and the
 * project, in which `shakedown inspect` shows a finding. `{{data}}` in an entry is the folder that a user would name.
 */
export async function checkOffline(server, command, { folder, budget }) {
  const { args = [], env = {}, credentials = {}, folders = [] } = server;
  const [home, project, data] = ["home", "project", "data"].map((name) => join(folder, name));
  for (const path of [home, project, data, ...folders.map((name) => join(data, name))])
    mkdirSync(path, { recursive: true });
  const filled = (text) => text.replaceAll("{{data}}", data);
  const words = [
    ...[process.execPath, CLI, "check", "--yes", "--json"],
    ...(budget === undefined ? [] : ["--budget", budget]),
    ...Object.entries(env).flatMap(([name, value]) => ["--env", `${name}=${filled(value)}`]),
    // They are made up, but a plan may hold no literal credential.
    ...Object.keys(credentials).flatMap((name) => ["--env", `${name}=\${${name}}`]),
    ...["--", command, ...args.map(filled)],
  ];
  // No other variable is passed on, so no server meets a real token or proxy.
  const variables = { ...credentials, HOME: home, PATH: process.env.PATH };

  const { stdout, stderr, error } = await runOffline(words, { cwd: project, env: variables });
  writeFileSync(join(folder, "result.json"), stdout);
  try {
    const result = JSON.parse(stdout);
    if (result.verdict) return result;
  } catch {
    // It is reported below, with whatever was printed.
  }
  return { crash: (stderr || stdout || error?.message || "It printed nothing.").trim() };
}

async function runOffline(words, options) {
  const network = new NetworkNamespace();
  try {
    // The entrance may be used only once the namespace has answered.
    (await network.listen("127.0.0.1", 0)).close();
    const [program, ...args] = [...network.entrance, ...words];
    return await new Promise((resolve) =>
      execFile(program, args, { ...options, maxBuffer: Infinity }, (error, stdout, stderr) =>
        resolve({ error, stdout, stderr }),
      ),
    );
  } finally {
    await network.release();
  }
}
