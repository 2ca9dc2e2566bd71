import type { Command } from "commander";
import type { Define } from "../define.js";
import { collect, integer, tagOption, withRemote, withServer } from "../options.js";

const PORT = "serve HTTP (/mcp) and SSE (/sse) on loopback in place of stdio; 0 takes a free port";
const MATCH = "exact, method, method_and_params (default), fuzzy or sequential";

function withClientFaults(command: Command): Command {
  return command
    .option(
      "--fault <name[:key=value,...]>",
      "put the client under a fault, chosen by tool=, nth= or rate= (repeatable)",
      collect,
    )
    .option("--seed <n>", "the seed for rate= (default: 1)", integer);
}

export function defineTraffic(define: Define): void {
  withClientFaults(
    withServer(
      define("proxy", "stand between a client and its server, and record", () => import("../commands/proxy.js")),
    ),
  )
    .option("--name <name>", "the recording's name (default: the server's)")
    .addOption(tagOption())
    .option("--port <port>", PORT, integer)
    .option("--lock <file>", "let only the contract in this lock file through")
    .option("--entry-in <file>", "the config that has this server under --name, for plans made from the recording");
  withRemote(
    define("wrap [server]", "show a config's entry with the proxy in front", () => import("../commands/wrap.js")),
  )
    .option("--config <file>", "a host's config file (default: the project's configs, then yours)")
    .option("--server <name>", "the server's name in it")
    .option("--lock <file>", "have the proxy enforce this lock file")
    .option("--write", "back the file up and edit it")
    .option("--undo", "back the file up and restore the entry");
  withClientFaults(
    define(
      "replay [recording]",
      "serve a recording or a .vcr file, with no server",
      () => import("../commands/replay.js"),
    ),
  )
    .option("--match <strategy>", MATCH)
    .option("--override <which=file>", "another answer for a call's number, a tool or a method (repeatable)", collect)
    .option("--latency [factor]", "take as long as the server did, times this factor")
    .option("--port <port>", PORT, integer)
    .option("--name <name>", "record the replayed traffic under this name, as --fault does by itself");
  withServer(
    define("fork <recording>", "replay until the calls diverge, then go live", () => import("../commands/fork.js")),
  )
    .option("--replace <N=file>", "another result for tool call N (repeatable)", collect)
    .option("--allow-live-writes", "after the divergence, let every tool reach the server")
    .option("--faithful", "do not mark replayed results")
    .option("--name <name>", "the new recording's name");
  define(
    "matrix <recording>",
    "run the client after -- against a recording, under each fault",
    () => import("../commands/matrix.js"),
  )
    .option("--gateway", "the command is a server on stdio: make the recorded calls through it")
    .option("--fault <name[:key=value,...]>", "only this fault (repeatable)", collect)
    .option("--match <strategy>", MATCH)
    .option("--timeout-ms <ms>", "the limit for each run of the client (default: 75000)", integer)
    .option("--concurrency <n>", "how many run at once (default: 1)", integer)
    .addHelpText(
      "after",
      "\nIn the command, {{url}} and {{sseUrl}} are the server's addresses, {{server}} its command for stdio, and {{config}} an\nmcpServers file that has it. $SHAKEDOWN_URL is set too.",
    );
  define(
    "judge <recording...>",
    "check how a recorded client behaved under faults",
    () => import("../commands/judge.js"),
  );
}
