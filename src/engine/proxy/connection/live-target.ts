import { mapStrings } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";
import type { RecordedTarget } from "../../model/recording.js";
import { TARGET_SLOTS } from "../../plan/host-text.js";
import { endpointOf, headersOf } from "../../plan/launch.js";
import { escapeSlots, fillText, type Lookup } from "../../plan/placeholders.js";
import { titleOf } from "../../plan/title.js";
import { Variables } from "../../plan/variables.js";
import { safeEnvironment } from "../../process/environment.js";
import type { Command } from "../../process/process-tree.js";
import type { Workspace } from "../../project/workspace.js";
import type { Endpoint } from "../../protocol/http/client.js";
import { secretsIn, secretsInArguments } from "../../secrets/names.js";
import { Redactor } from "../../secrets/redactor.js";
import type { Secret } from "../../secrets/values.js";

/** A server that the user named on the command line. */
export interface LiveTarget {
  command?: Command;
  endpoint?: Endpoint;
  transport?: "http" | "sse";
  title: string;
  secrets: Secret[];
  /** As it was typed, for the recording. */
  typed: RecordedTarget;
  /** Names of the unusual variables that it inherits. */
  inherited: string[];
}

/** Shells and runtimes set these by themselves. */
const AMBIENT = /^(_|PWD|OLDPWD|SHLVL|SHAKEDOWN_.*|npm_.*|LC_.*|XDG_.*|__CF_.*|CLAUDE_PROJECT_DIR)$/;

/** A command inherits our whole environment, as it would the host's. `${NAME}` is filled in the url and headers only. */
export function liveTarget(
  typed: RecordedTarget,
  { root, environment, allowRemote }: Workspace,
  variables: Variables = new Variables(root, environment),
): LiveTarget {
  const { command, args = [], url, transport } = typed;
  if (command && url) throw new UserError("Give --url or a command after --, not both.");
  if (!command && !url)
    throw new UserError("Name the server: its command after --, such as -- node server.js, or --url URL.");
  if (command && (typed.headers || transport))
    throw new UserError("--header and --transport go with --url. Remove them.");
  const lookup: Lookup = (found) => variables.value(found);
  // In a wrapped entry, as in any other, braces that are not ours are the host's text.
  const remote = mapStrings({ url, headers: typed.headers }, (text) => escapeSlots(text, TARGET_SLOTS));
  const headers = Object.entries(headersOf(remote.headers, lookup));
  const env = { ...environment, ...typed.env };
  const address = remote.url && fillText(remote.url, lookup);
  // Variables come last, so that a secret which is also in an argument goes by its variable's name.
  const secrets = [
    ...secretsInArguments([command ?? "", ...args]),
    ...[...headers, ["url", address], ...Object.entries(env)].flatMap(([name = "", value]) =>
      secretsIn(name, value ?? ""),
    ),
  ];
  const redactor = new Redactor(secrets);

  const usual = safeEnvironment(environment);
  return {
    command: command ? { command, args, cwd: root, env } : undefined,
    endpoint: endpointOf(remote, lookup, { name: "--url", allowRemote, redactor }),
    transport,
    title: titleOf(redactor.value({ command, args, url, env: {}, fileEnv: {}, cwd: ".", headers: {} })),
    secrets,
    typed: { ...typed, cwd: command && root },
    inherited: command ? Object.keys(environment).filter((name) => !(name in usual) && !AMBIENT.test(name)) : [],
  };
}
