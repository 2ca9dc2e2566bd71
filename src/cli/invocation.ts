import { resolve } from "node:path";
import { stringifyJson } from "../engine/base/json.js";
import { isAdvice, messageOf, UserError } from "../engine/base/user-error.js";
import { Workspace } from "../engine/project/workspace.js";
import { Redactor } from "../engine/secrets/redactor.js";
import { type CliOperation, callOperation, type InputOf, type OutputOf } from "../tools/call.js";
import type { Context, Reply } from "../tools/tool.js";

import { EXIT } from "./exit.js";
import type { Host } from "./host.js";
import { askAtTerminal, colour, ProgressLine } from "./terminal.js";

interface SharedFlags {
  cwd?: string;
  store?: string;
  json?: boolean;
  allowRemote?: string[];
  approve?: string[];
  yes?: boolean;
}

/** One command as it was typed, with what it needs to call an operation. */
export interface Invocation<Flags = object> {
  args: string[];
  flags: Flags & SharedFlags;
  /** What followed `--`. */
  trailing: string[] | undefined;
  host: Host;
  context: Context;
  /** Calls an operation of src/tools/list.ts. `changes` are laid over `context` for this call. */
  call<Name extends CliOperation>(
    name: Name,
    input: InputOf<Name>,
    changes?: Partial<Context>,
  ): Promise<OutputOf<Name>>;
  /** Prints a reply: its text, or with --json its structured result. */
  print(reply: Reply<unknown>): void;
  /** Prints a line on stderr, above the progress. With --json, nothing. */
  announce(line: string): void;
}

/** A command's module. It resolves to the exit code. */
export interface CommandModule {
  // Method syntax lets each module name the flags that its own definition declares.
  execute(invocation: Invocation): Promise<number>;
}

export function workspaceOf({ cwd = ".", store, allowRemote }: SharedFlags, host: Host): Workspace {
  const { environment, waits } = host;
  // An empty --cwd, as from an unset variable, stays empty and is refused.
  return new Workspace({
    cwd: cwd && resolve(host.cwd, cwd),
    store,
    typedIn: host.cwd,
    allowRemote,
    environment,
    waits,
  });
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** One Ctrl-C comes twice within this time where a launcher such as npm passes its own on. */
const SAME_CTRL_C_MS = 1000;

/** Runs a command, turns refusals and signals into exit codes, and leaves nothing running. */
export async function perform(
  module: CommandModule,
  typed: Pick<Invocation, "args" | "flags" | "trailing" | "host">,
): Promise<number> {
  const { flags, host } = typed;
  const { stdout, stderr } = host;
  const controller = new AbortController();
  const progress = new ProgressLine(stderr, flags.json ?? false);
  let workspace: Workspace | undefined;
  let signalled: number | undefined;
  let signalledAt: number | undefined;
  const onSignal = (name: (typeof SIGNALS)[number]): void => {
    // A second Ctrl-C does not wait for the clean-up; the guard does that then.
    const isSecond = signalledAt !== undefined && performance.now() - signalledAt > SAME_CTRL_C_MS;
    if (isSecond && name === "SIGINT" && host.stdin.isTTY) host.process?.exit(signalled);
    signalled ??= EXIT[name];
    for (const run of workspace?.live.values() ?? []) run.stop("interrupted");
    controller.abort(
      new UserError(
        `Interrupted by ${name}. What was recorded is kept: shakedown inspect${workspace?.flags ?? ""} lists it.`,
      ),
    );
    signalledAt ??= performance.now();
  };
  for (const name of SIGNALS) host.process?.on(name, onSignal);
  try {
    if (flags.yes && flags.approve) throw new UserError("Give --approve or --yes, not both.");
    if (flags.approve?.some((digest) => !/^[0-9a-f]{64}$/.test(digest))) {
      throw new UserError("--approve takes a digest: all 64 hex digits, as shakedown plan prints them.");
    }
    workspace = workspaceOf(flags, host);
    const context: Context = {
      workspace,
      surface: "cli",
      approval: "auto",
      signal: controller.signal,
      progress: (done, total, message, leftMs) => progress.show(message, total && done / total, leftMs),
      ask: stderr.isTTY && host.stdin.isTTY ? (review) => askAtTerminal(review, host, controller.signal) : undefined,
      granted: flags.yes ? "any" : flags.approve,
    };
    const print = ({ data, text }: Reply<unknown>): void => {
      progress.clear();
      stdout.write(`${flags.json ? stringifyJson(data, null, 2) : colour(text, stdout)}\n`);
    };
    const call: Invocation["call"] = (name, input, changes) => callOperation(name, input, { ...context, ...changes });
    const code = await module.execute({ ...typed, context, call, print, announce: (line) => progress.announce(line) });
    return signalled ?? code;
  } catch (error) {
    progress.clear();
    const message = new Redactor().text(
      isAdvice(error) ? error.message : `Shakedown failed: ${error instanceof Error ? error.stack : messageOf(error)}`,
    );
    stderr.write(`${message}\n`);
    if (flags.json) stdout.write(`${stringifyJson({ error: message }, null, 2)}\n`);
    // A bug of ours must not read as a finding, or as the user's mistake.
    return signalled ?? (isAdvice(error) ? EXIT.usage : EXIT.inconclusive);
  } finally {
    await workspace?.close();
    for (const name of SIGNALS) host.process?.off(name, onSignal);
  }
}
