import { Command, CommanderError } from "commander";
import { VERSION } from "../engine/base/version.js";
import { definer } from "./define.js";
import { EXIT } from "./exit.js";
import { GROUPS } from "./groups/list.js";
import type { Host } from "./host.js";

/** Runs one command line, given without the program's name. Resolves to the exit code once nothing is left running. */
export async function runCli(argv: readonly string[], host: Host): Promise<number> {
  // What follows `--` is the target's own command line, whatever it looks like.
  const dashes = argv.indexOf("--");
  const [ours, trailing] = dashes === -1 ? [argv, undefined] : [argv.slice(0, dashes), argv.slice(dashes + 1)];
  const program = newProgram(host);
  let code: number = EXIT.passed;
  const define = definer(program, async (load, command) => {
    const [{ perform }, module] = await Promise.all([import("./invocation.js"), load()]);
    code = await perform(module, { args: command.args, flags: command.opts(), trailing, host });
  });
  for (const { heading, defineCommands } of GROUPS) {
    program.commandsGroup(heading);
    defineCommands(define);
  }
  program.commandsGroup("Help:").helpCommand(true);
  try {
    await program.parseAsync(ours, { from: "user" });
    return code;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? EXIT.passed : EXIT.usage;
  }
}

/** A key that is pasted in place of its file's name begins with dashes, and would be repeated as an unknown option. */
const withoutKey = (text: string): string => text.replace(/(PRIVATE KEY[A-Z ]*-----)[^']*/g, "$1…");

function newProgram({ stdout, stderr }: Host): Command {
  return new Command("shakedown")
    .description(
      "Breaks MCP servers on purpose, says what happened to their data, and turns each failure into a regression.",
    )
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(withoutKey(text)) })
    .version(VERSION)
    .showSuggestionAfterError()
    .showHelpAfterError(
      "Add --help to see the usage. A server's own command goes after --, as in: shakedown run -- node server.js",
    )
    .addHelpText(
      "after",
      "\nExit codes: 0 passed, 1 errors found or a regression reproduced, 2 bad input or no approval, 3 inconclusive.",
    )
    .exitOverride();
}
