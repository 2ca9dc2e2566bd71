// What the commands' definitions share. Nothing here may import the engine: `--help` loads all of it.
import { type Command, InvalidArgumentError } from "commander";
import type { Invocation } from "./invocation.js";

/** A command's module. It resolves to the exit code. */
export interface CommandModule {
  // Method syntax lets each module name the flags that its own definition declares.
  execute(invocation: Invocation): Promise<number>;
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function integer(value: string): number {
  if (!/^-?\d+$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}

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

export function withRemote(command: Command): Command {
  return command.option(
    "--allow-remote <host>",
    "let a target's url name this host, which is not loopback (repeatable)",
    collect,
  );
}

export function withApproval(command: Command): Command {
  return withRemote(command)
    .option("--approve <digest>", "run only if the plan has this digest", collect)
    .option("-y, --yes", "approve whatever the plan is");
}

/** The ways to give a plan on the command line. */
export function withPlan(command: Command): Command {
  return command
    .optionsGroup("Plan (a file, or a target given here or after --):")
    .option("--config <file>", "a host's config file")
    .option("--server <name>", "the server's name in it; alone, it is looked up in the project's configs")
    .option("--url <url>", "an HTTP server; with a command too, one that Shakedown starts on {{port}}")
    .option("--env <NAME=value>", "a variable for the target (repeatable)", collect)
    .option("--header <Name: value>", "a header for the url (repeatable)", collect)
    .option("--transport <http|sse>", "the url's transport (default: detected)")
    .option("--protocol <revision>", "the protocol revision (default: detected)")
    .option("--from <call>", "one scenario made from a recorded call")
    .option("--tool <name>", "one scenario that calls this tool")
    .option("--args <json>", "its arguments")
    .option("--observe <tool|json>", "the tool that reads the state back, or an observe object")
    .option("--fault <name>", "only this fault (repeatable); none runs the control alone", collect)
    .option("--repeat <n>", "rounds of every trial", integer)
    .option("--timeout-ms <ms>", "the limit for each answer", integer)
    .option("--seed <n>", "the seed", integer)
    .optionsGroup("Options:");
}
