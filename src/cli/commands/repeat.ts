import { choices } from "../../engine/base/choices.js";
import { UserError } from "../../engine/base/user-error.js";
import type { Failure } from "../../engine/jobs/command/schema.js";
import { SLOTS } from "../../engine/jobs/command/spec.js";
import { isSecretName } from "../../engine/secrets/names.js";
import type { Invocation } from "../invocation.js";
import { pairs } from "../plan-input.js";
import { investigate } from "./investigate.js";

interface RepeatFlags extends Failure {
  times?: number;
  concurrency?: number;
  timeoutMs?: number;
  maxOutputBytes?: number;
  shell?: string | true;
  env?: string[];
  input?: string;
  inputEnv?: string[];
  source?: string[];
  marker?: string;
}

/** A near miss counts, so that it is refused as a slot that does not exist. */
function meansSlot(name: string): boolean {
  return SLOTS.includes(name.toLowerCase()) || (name.length > 2 && choices(name, SLOTS).startsWith("Did you mean"));
}

/** The user's shell has had its turn, so an argument means itself, but for our slots and a credential's `${NAME}`. */
function literal(argument: string, environment: Readonly<Record<string, unknown>>): string {
  return argument.replace(/\{\{(?=\s*(\w+)\s*\}\})|\$\{(?=(\w+)\})|\{\{|\$\{/g, (opening, slot = "", variable = "") =>
    meansSlot(slot) || (isSecretName(variable) && variable in environment) ? opening : `\\${opening}`,
  );
}

export function execute(invocation: Invocation<RepeatFlags>): Promise<number> {
  const { flags, trailing = [], context } = invocation;
  const { times, concurrency, timeoutMs, maxOutputBytes, marker, exitCode, test, message, report } = flags;
  const { stdoutContains, stderrContains, stdoutMatches, stderrMatches } = flags;
  const inFlag = typeof flags.shell === "string";
  if (inFlag === trailing.length > 0)
    throw new UserError("Give the command once: after --, such as -- npm test, or as --shell 'npm test'.");
  if (flags.input && flags.inputEnv) throw new UserError("Give --input or --input-env, not both.");
  const words = (inFlag ? [String(flags.shell)] : trailing).map((word) => literal(word, context.workspace.environment));
  const command = {
    ...(flags.shell ? { shell: words.join(" ") } : { run: words }),
    ...{ times, concurrency, timeoutMs, maxOutputBytes, marker },
    env: pairs(flags.env, "--env", "="),
    failure: { exitCode, stdoutContains, stderrContains, stdoutMatches, stderrMatches, test, message, report },
    input: flags.input ? { path: flags.input } : flags.inputEnv && { env: pairs(flags.inputEnv, "--input-env", "=") },
    sources: flags.source,
  };
  return investigate({ command }, invocation);
}
