// Runs the client under test once, against a recording that is being served.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringifyJson } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { type Command, type Exit, startProblem } from "../../process/process-tree.js";
import { runCommand } from "../../process/run-command.js";
import type { Scratch } from "../../process/scratch.js";
import { shellWord } from "../../process/shell.js";
import type { Workspace } from "../../project/workspace.js";
import type { Addresses } from "../listen.js";

const LOG_BYTES = 1024 * 1024;

export interface ClientBounds {
  timeoutMs: number;
  scratch: Scratch;
  signal: AbortSignal;
}

/** How one run of it went. */
export interface ClientRun {
  /** Absent where it was still at work when its time was up. */
  exit?: Exit;
  /** Why its work did not succeed, if it did not. Not yet redacted. */
  problem?: string;
  /** For a gateway, whose client we are: what it made of the calls. */
  gateway?: { succeeded: string[]; unanswered?: string; hasExited: boolean };
}

/** The command as it was typed, with the ways to reach the server filled in. */
export function clientCommand(
  words: readonly string[],
  name: string,
  { url, sseUrl, stdio = { command: "", args: [] } }: Addresses,
  { root, environment }: Workspace,
  scratch: Scratch,
): Command {
  const server = [stdio.command, ...stdio.args];
  const config = join(scratch.newFolder(), "mcp.json");
  writeFileSync(config, stringifyJson({ mcpServers: { [name]: stdio } }));
  const values = new Map(
    Object.entries({ url, sseUrl, config, server: server.map((word) => shellWord(word)).join(" ") }),
  );
  const [command = "", ...args] = words.flatMap((word) =>
    word === "{{server}}" ? server : word.replace(/\{\{(\w+)\}\}/g, (slot, key) => values.get(key) ?? slot),
  );
  return { command, args, cwd: root, env: { ...environment, SHAKEDOWN_URL: url } };
}

export function refuseUnstartable(command: Command, exit: Exit | undefined): void {
  if (exit?.error)
    throw new UserError(`The command ${quote(command.command)} ${startProblem(exit.error)}. Correct what follows --.`);
}

export const exitText = ({ code, signal }: Exit): string => (signal ? `ended by ${signal}` : `exit ${code}`);

export async function runClient(command: Command, bounds: ClientBounds): Promise<ClientRun> {
  const { exit, stdout, stderr } = await runCommand(command, { ...bounds, maxOutputBytes: LOG_BYTES });
  refuseUnstartable(command, exit);
  return { exit, problem: exit?.code === 0 ? undefined : (stderr || stdout).trim() };
}
