// The flags that several commands share. `--help` loads this, so it imports nothing of the engine but a list of names.
import { type Command, InvalidArgumentError, Option } from "commander";
import { FORMATS } from "../engine/report/list.js";

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function integer(value: string): number {
  if (!/^-?\d+$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}

export function withRemote(command: Command): Command {
  return command.option(
    "--allow-remote <host>",
    "let a target's url, or upstream.forward, name this host, which is not loopback (repeatable)",
    collect,
  );
}

export function withApproval(command: Command): Command {
  return withRemote(command)
    .option("--approve <digest>", "run only if the plan has this digest", collect)
    .option("-y, --yes", "approve whatever the plan is");
}

/** The ways to name a target, beside a command after `--`. */
export function withTarget(command: Command): Command {
  return command
    .option("--config <file>", "a host's config file")
    .option(
      "--server <name>",
      "the server's name in it; alone, it is looked up in the project's configs, then in yours",
    )
    .option("--url <url>", "an HTTP server; with a command too, one that Shakedown starts on {{port}}")
    .option("--env <NAME=value>", "a variable for the target (repeatable)", collect)
    .option("--header <Name: value>", "a header for the url (repeatable)", collect)
    .option("--transport <http|sse>", "the url's transport (default: detected)")
    .option("--protocol <revision>", "the protocol revision (default: detected)");
}

/** The ways to give a plan on the command line. */
export function withPlan(command: Command): Command {
  return withTarget(command.optionsGroup("Plan (a file, or a target given here or after --):"))
    .option("--from <call>", "one scenario made from a recorded or captured call")
    .option("--tool <name>", "one scenario that calls this tool")
    .option("--args <json>", "its arguments")
    .option("--observe <tool|json>", "the tool that reads the state back, or an observe object")
    .option("--upstream", "answer the target's HTTP requests with an offline stand-in for its API")
    .option("--confine", "make whatever the target writes scratch, and give it no outside network")
    .option("--fault <name>", "only this fault (repeatable); none runs the control alone", collect)
    .option("--repeat <n>", "rounds of every trial", integer)
    .option("--timeout-ms <ms>", "the limit for each answer", integer)
    .option("--seed <n>", "the seed", integer)
    .optionsGroup("Options:");
}

export function tagOption(): Option {
  return new Option("--tag <NAME=value>", "a tag for the recording (repeatable)").argParser<string[]>(collect);
}

export function reportOption(): Option {
  const formats = [...FORMATS.keys()].join(", ");
  return new Option("--report <format=path>", `write a report (repeatable): ${formats}`).argParser<string[]>(collect);
}

export function signOption(): Option {
  return new Option("--sign <key.pem>", "sign the mcp-res report with the Ed25519 private key in this file");
}

/** The ways to name a live server. */
export function withServer(command: Command): Command {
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
