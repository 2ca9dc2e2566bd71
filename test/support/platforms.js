// Runs the CLI with another system's abilities in place of this one's.
import { symlinkSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { platform } from "../../dist/src/engine/process/platform.js";
import { fixture, notes } from "./plans.js";
import { alive } from "./project.js";

const SEAM = new URL("../../dist/src/engine/process/platform.js", import.meta.url);

/**
 * The environment in which a spawned Shakedown, and its guard, take this machine for `system`, with no system tool but
 * `tools`: by name, `true` for the real one or the text of a script that stands in for it. Targets do not inherit it.
 */
export function environmentAs(project, system, tools = {}) {
  const preload = project.path(`${system}-tools/preload.mjs`);
  project.write(
    `${system}-tools/preload.mjs`,
    `import { platform, platformOf } from ${JSON.stringify(SEAM)};
     Object.assign(platform, platformOf(${JSON.stringify(system)}, [${JSON.stringify(dirname(preload))}]));`,
  );
  for (const [name, tool] of Object.entries(tools)) {
    const path = project.path(`${system}-tools/${name}`);
    if (tool === true) symlinkSync(platform.tool(name), path);
    else writeFileSync(path, tool, { mode: 0o755 });
  }
  return { ...project.env, NODE_OPTIONS: `--import=${pathToFileURL(preload)}` };
}

/** As `project.run`, in a process with that environment. */
export async function runAs(project, env, plan) {
  const { code, json } = await project.start(["run", project.write("plan.json", plan), "--yes", "--json"], { env })
    .ended;
  return { code, ...json };
}

/** The tools of macOS: this machine's `ps`, which shows environments for `e` where that one does for `-E`. */
export const macosTools = () => ({
  lsof: true,
  ps: `#!/bin/sh\n[ "$1" = -xwwE ] || exit 1\nshift\nexec ${platform.tool("ps")} xwwe "$@"\n`,
});

/** A PowerShell that lists this machine's processes. As on Windows, those in the file `children` keep their first parent. */
export const windowsTools = (children) => ({
  "powershell.exe": `#!/bin/sh
NODE_OPTIONS= exec "${process.execPath}" <<'END'
    const fs = require("node:fs");
    const read = (path) => { try { return fs.readFileSync(path, "latin1") } catch { return "" } };
    const parents = new Map(read(${JSON.stringify(children)}).split("\\n").map((line) => line.split(" ")));
    for (const pid of fs.readdirSync("/proc").filter(Number)) {
      const [, name, state = "Z", parent, ticks] = /\\((.*)\\) (\\S) (\\d+)(?: \\S+){17} (\\d+)/.exec(read("/proc/" + pid + "/stat")) ?? [];
      if (state === "Z") continue;
      const start = new Date(${Date.now() - uptime() * 1000} + ticks * 10).toISOString().replace("Z", "0000Z");
      console.log([pid, parents.get(pid) ?? parent, 4096, start, name + ".exe\\r"].join(" "));
    }\nEND\n`,
});

/** The fixture `unruly.mjs` as a target, with the pids of the children that it has detached. They end with the test. */
export function unruly(project, HABIT, env = {}) {
  const CHILDREN = project.path("children");
  const children = () => (project.read("children").match(/^\d+/gm) ?? []).map(Number);
  project.defer(() => {
    for (const pid of alive(children())) process.kill(pid);
  });
  return { target: { ...notes({ HABIT, CHILDREN, ...env }), args: [fixture("unruly.mjs")] }, children };
}
