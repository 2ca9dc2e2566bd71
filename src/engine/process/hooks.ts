import { delimiter } from "node:path";
import type { Command } from "./process-tree.js";

export interface Hooks {
  /** A CommonJS file. */
  node: string;
  /** A folder with a sitecustomize.py. */
  python: string;
}

/** An environment in which Node and Python run these before a program's own code, through any launcher. */
export function withHooks(env: Command["env"], { node, python }: Hooks): Command["env"] {
  return {
    ...env,
    NODE_OPTIONS: [`--require "${node.replace(/["\\]/g, "\\$&")}"`, env.NODE_OPTIONS].filter(Boolean).join(" "),
    PYTHONPATH: [python, env.PYTHONPATH].filter(Boolean).join(delimiter),
  };
}
