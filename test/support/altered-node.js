/** The options of `project.start` for a CLI that first runs `change` on Node's modules `os` and `fs`. Targets do not. */
export function withAlteredNode(project, change) {
  const preload = `import os from "node:os"; import fs from "node:fs"; import { syncBuiltinESMExports } from "node:module";
    ${change}; syncBuiltinESMExports();`;
  return { env: { ...project.env, NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(preload)}` } };
}
