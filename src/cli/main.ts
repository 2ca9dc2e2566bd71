#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { VERSION } from "../engine/base/version.js";
import { EXIT } from "./exit.js";
import { defineCommands } from "./program.js";

// A reader such as `head` may close the pipe early. That must not cut a clean-up short.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

const program = new Command("shakedown")
  .description(
    "Breaks MCP servers on purpose, says what happened to their data, and turns each failure into a regression.",
  )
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

// What follows `--` is the target's own command line, whatever it looks like.
const dashes = process.argv.indexOf("--", 2);
defineCommands(program, dashes === -1 ? undefined : process.argv.slice(dashes + 1));

try {
  await program.parseAsync(dashes === -1 ? process.argv : process.argv.slice(0, dashes));
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? EXIT.passed : EXIT.usage;
}
