// Runs `check` on one server. The namespace and the home are ours, so they hold even if its own confinement does not.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runOffline } from "../offline.mjs";
import { CLI } from "../runs.mjs";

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
