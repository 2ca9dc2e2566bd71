// Runs the CLI with another system's abilities in place of this one's.
import { symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { platform } from "../../dist/src/engine/process/platform.js";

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
