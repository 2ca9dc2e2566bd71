import { homedir } from "node:os";
import { basename } from "node:path";
import { UserError } from "../base/user-error.js";
import type { Environment } from "../model/plan.js";
import { platform } from "../process/platform.js";
import { homeIn } from "../project/config/user-folders.js";
import { type Placeholder, placeholdersIn } from "./placeholders.js";

/** The values of `${NAME}`: the environment, and the names that hosts define themselves. */
export class Variables {
  /** The user's home folder. */
  readonly home: string;
  private readonly values: Environment;

  constructor(
    private readonly root: string,
    readonly environment: Environment,
  ) {
    this.home = homeIn(environment) ?? homedir();
    const { pathSeparator } = platform;
    const hosts = {
      workspaceFolder: root,
      workspaceRoot: root,
      workspaceFolderBasename: basename(root),
      userHome: this.home,
      pathSeparator,
    };
    this.values = { CLAUDE_PROJECT_DIR: root, ...environment, ...hosts };
  }

  /** The same, with `more` laid over the environment. */
  with(more: Environment): Variables {
    return new Variables(this.root, { ...this.environment, ...more });
  }

  get(name: string): string | undefined {
    if (Object.hasOwn(this.values, name)) return this.values[name];
    // Windows has `Path`, and takes `PATH` for it.
    const isSame = ([other]: [string, unknown]): boolean => other.toUpperCase() === name.toUpperCase();
    return platform.userFolders === "windows" ? Object.entries(this.values).find(isSame)?.[1] : undefined;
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
