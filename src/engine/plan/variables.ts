import { homedir } from "node:os";
import { UserError } from "../base/user-error.js";
import type { Environment } from "../model/plan.js";
import { platform } from "../process/platform.js";
import { type Placeholder, placeholdersIn } from "./placeholders.js";

/** The values of `${NAME}`: the environment, and the names that hosts define themselves. */
export class Variables {
  private readonly values: Environment;

  constructor(root: string, environment: Environment) {
    const { pathSeparator } = platform;
    const hosts = { workspaceFolder: root, workspaceRoot: root, userHome: homedir(), pathSeparator };
    this.values = { CLAUDE_PROJECT_DIR: root, ...environment, ...hosts };
  }

  get(name: string): string | undefined {
    return Object.hasOwn(this.values, name) ? this.values[name] : undefined;
  }

  /** An empty variable counts as set. */
  value(placeholder: Placeholder): string {
    const value = placeholder.kind === "variable" ? (this.get(placeholder.name) ?? placeholder.fallback) : undefined;
    if (value === undefined) throw unset([placeholder.name]);
    return value;
  }

  /** The variables that `value` needs and that have neither a value nor a fallback. */
  missingIn(value: unknown): string[] {
    const needed = placeholdersIn(value).filter((found) => found.kind === "variable" && found.fallback === undefined);
    return [...new Set(needed.map(({ name }) => name))].filter((name) => this.get(name) === undefined);
  }

  require(value: unknown): void {
    const missing = this.missingIn(value);
    if (missing.length > 0) throw unset(missing);
  }
}

function unset(names: readonly string[]): UserError {
  return new UserError(
    `Not set in Shakedown's environment: ${names.join(", ")}. Hosts pass on only part of theirs, so export it, ` +
      `or add it to the "env" of Shakedown's own entry, and run again. For the text itself, write \\\${${names[0]}}.`,
  );
}
