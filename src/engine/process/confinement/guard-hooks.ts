// Our side of node-guard.cts and sitecustomize.py, which stand in for a namespace where the system allows none.
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { withHooks } from "../hooks.js";
import type { Command } from "../process-tree.js";

const NODE_GUARD = fileURLToPath(new URL("./node-guard.cjs", import.meta.url));

export class GuardHooks {
  /** `log` is made, and must be in one of the `writable` folders. Only npm itself may write to `npmCache`. */
  constructor(
    private readonly log: string,
    private readonly writable: readonly string[],
    private readonly npmCache: string,
  ) {
    writeFileSync(log, "");
  }

  /** The paths that have been refused, each once. */
  get refused(): string[] {
    return [...new Set(readFileSync(this.log, "utf8").split("\n").filter(Boolean))];
  }

  enter(command: Command): Command {
    const own = {
      SHAKEDOWN_REFUSED: this.log,
      SHAKEDOWN_WRITABLE: this.writable.join(delimiter),
      SHAKEDOWN_NPM_CACHE: this.npmCache,
    };
    return {
      ...command,
      env: withHooks({ ...command.env, ...own }, { node: NODE_GUARD, python: dirname(NODE_GUARD) }),
    };
  }
}
