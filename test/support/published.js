// The example plans, pointed at any installed version of their servers.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { published, ROOT } from "./project.js";

const example = (name) => JSON.parse(readFileSync(join(ROOT, "examples", `${name}.json`), "utf8"));

function versioned(name) {
  const { target } = example(name);
  return (version) => ({ ...target, args: [published(`${name}-${version}`), ...target.args.slice(1)] });
}

export const memory = versioned("memory");
export const filesystem = versioned("filesystem");
export const [CREATE] = example("memory").scenarios;
export const [EDIT] = example("filesystem").scenarios;
