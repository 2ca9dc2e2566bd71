// What the commands' definitions share. Nothing here may import the engine: `--help` loads all of it.

import type { Command } from "commander";
import type { CommandModule } from "./invocation.js";

/** Adds a command whose module is loaded only when it runs. */
export type Define = (usage: string, description: string, load: () => Promise<CommandModule>) => Command;

/** `act` is called with the command that was typed. */
export function definer(
  program: Command,
  act: (load: () => Promise<CommandModule>, typed: Command) => Promise<void>,
): Define {
  return (usage, description, load) =>
    program
      .command(usage)
      .description(description)
      .optionsGroup("Project:")
      .option("--cwd <dir>", "the project root (default: the working directory)")
      .option("--store <file>", "the evidence store (default: $SHAKEDOWN_STORE, or .shakedown/evidence.db)")
      .option("--json", "print the structured result and nothing else")
      .optionsGroup("Options:")
      .action((...parameters: unknown[]) => act(load, parameters.at(-1) as Command));
}
