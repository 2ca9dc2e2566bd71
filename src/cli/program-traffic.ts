import { type Command, Option } from "commander";
import { collect, type Define, integer, withRemote } from "./define.js";

/** The ways to name a live server. */
function withServer(command: Command): Command {
  return withRemote(
    command
      .optionsGroup("Server (a command after --, or a url):")
      .option("--env <NAME=value>", "a variable for the command, beside those it inherits (repeatable)", collect)
      .option("--url <url>", "an HTTP server")
      .option("--header <Name: value>", "a header for the url; ${NAME} is filled in (repeatable)", collect)
      .option("--header-env <Name=VARIABLE>", "a header whose value is in a variable (repeatable)", collect)
      .option("--bearer-env <VARIABLE>", "the variable that holds a bearer token")
      .addOption(
        new Option("--transport <transport>", "the url's transport (default: detected)").choices(["http", "sse"]),
      ),
  ).optionsGroup("Options:");
}

function withClientFaults(command: Command): Command {
  return command
    .option(
      "--fault <name[:key=value,...]>",
      "put the client under a fault, chosen by tool=, nth= or rate= (repeatable)",
      collect,
    )
    .option("--seed <n>", "the seed for rate= (default: 1)", integer);
}

function withStartLimit(command: Command): Command {
  return withServer(command)
    .option("--config <file>", "a host's config file, in place of a command or a url")
    .option("--server <name>", "the server's name in it; alone, it is looked up in the project's configs")
    .option("--timeout-ms <ms>", "the limit for each answer (default: 30000)", integer);
}

export function defineTrafficCommands(define: Define): void {
  withClientFaults(
    withServer(
      define("proxy", "stand between a client and its server, and record", () => import("./commands/proxy.js")),
    ),
  )
    .option("--name <name>", "the recording's name (default: the server's)")
    .option("--lock <file>", "let only the contract in this lock file through")
    .option("--entry-in <file>", "the config that has this server under --name, for plans made from the recording");
  withRemote(
    define("wrap [server]", "show a config's entry with the proxy in front", () => import("./commands/wrap.js")),
  )
    .option("--config <file>", "a host's config file (default: the project's configs)")
    .option("--server <name>", "the server's name in it")
    .option("--lock <file>", "have the proxy enforce this lock file")
    .option("--write", "back the file up and edit it")
    .option("--undo", "back the file up and restore the entry");
  withClientFaults(
    define(
      "replay [recording]",
      "serve a recording or a .vcr file, with no server",
      () => import("./commands/replay.js"),
    ),
  )
    .option("--match <strategy>", "exact, method, method_and_params (default), fuzzy or sequential")
    .option("--override <which=file>", "another answer for a call's number, a tool or a method (repeatable)", collect)
    .option("--latency [factor]", "take as long as the server did, times this factor")
    .option(
      "--port <port>",
      "serve HTTP (/mcp) and SSE (/sse) on loopback in place of stdio; 0 takes a free port",
      integer,
    )
    .option("--name <name>", "record the replayed traffic under this name, as --fault does by itself");
  withServer(
    define("fork <recording>", "replay until the calls diverge, then go live", () => import("./commands/fork.js")),
  )
    .option("--replace <N=file>", "another result for tool call N (repeatable)", collect)
    .option("--allow-live-writes", "after the divergence, let every tool reach the server")
    .option("--faithful", "do not mark replayed results")
    .option("--name <name>", "the new recording's name");
  define(
    "judge <recording...>",
    "check how a recorded client behaved under faults",
    () => import("./commands/judge.js"),
  );
  define("export <recording> [file]", "write a recording as a .vcr file", () => import("./commands/export.js"))
    .option("--out <file>", "the file (default: the recording's name, with .vcr)")
    .option("--force", "overwrite it");
  withStartLimit(
    define(
      "lock <file>",
      "write a server's name, instructions and tools to a file",
      () => import("./commands/lock.js"),
    ),
  );
  withStartLimit(
    define("diff <file>", "compare a lock file with the live server", () => import("./commands/diff.js")),
  ).option("--breaking", "exit 1 only for breaking changes");
  define(
    "forget [id-or-name...]",
    "delete recordings and runs, and free the space",
    () => import("./commands/forget.js"),
  )
    .option("--name <name>", "all that have this name (repeatable)", collect)
    .option("--older-than <age>", "only those begun at least this long ago, such as 12h or 30d")
    .addOption(new Option("--only <kind>", "only this kind").choices(["recordings", "runs"]))
    .option("--dry-run", "say what would be deleted");
}
