import type { Command } from "commander";
import type { Define } from "../define.js";
import { integer, withServer } from "../options.js";

function withStartLimit(command: Command): Command {
  return withServer(command)
    .option("--config <file>", "a host's config file, in place of a command or a url")
    .option(
      "--server <name>",
      "the server's name in it; alone, it is looked up in the project's configs, then in yours",
    )
    .option("--timeout-ms <ms>", "the limit for each answer (default: 30000)", integer);
}

export function defineContracts(define: Define): void {
  withStartLimit(
    define(
      "lock <file>",
      "write a server's name, instructions and tools to a file",
      () => import("../commands/lock.js"),
    ),
  );
  withStartLimit(
    define("diff <file>", "compare a lock file with the live server", () => import("../commands/diff.js")),
  ).option("--breaking", "exit 1 only for breaking changes");
}
