import { UserError } from "../../engine/base/user-error.js";
import type { Failure } from "../../engine/jobs/command/schema.js";
import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { pairs } from "../plan-input.js";

interface RepeatFlags extends Failure {
  from?: string;
  times?: number;
  concurrency?: number;
  timeoutMs?: number;
  maxOutputBytes?: number;
  maxTotalOutputBytes?: number;
  keepEnv?: string[];
  shell?: string | true;
  env?: string[];
  input?: string;
  inputEnv?: string[];
  source?: string[];
  marker?: string;
}

export async function execute({ flags, trailing = [], call, print }: Invocation<RepeatFlags>): Promise<number> {
  const { times, concurrency, timeoutMs, maxOutputBytes, marker, exitCode, test, message, report } = flags;
  const { stdoutContains, stderrContains, stdoutMatches, stderrMatches } = flags;
  const inFlag = typeof flags.shell === "string";
  if ([inFlag, trailing.length > 0, flags.from !== undefined].filter(Boolean).length !== 1)
    throw new UserError(
      "Give the command once: after --, such as -- npm test, or as --shell 'npm test', or with --from.",
    );
  if (flags.input && flags.inputEnv) throw new UserError("Give --input or --input-env, not both.");
  const words = inFlag ? [String(flags.shell)] : trailing;
  const fields = {
    ...{ times, concurrency, timeoutMs, maxOutputBytes, marker },
    ...{ maxTotalOutputBytes: flags.maxTotalOutputBytes, keepEnv: flags.keepEnv },
    env: pairs(flags.env, "--env", "="),
    failure: { exitCode, stdoutContains, stderrContains, stdoutMatches, stderrMatches, test, message, report },
    input: flags.input ? { path: flags.input } : flags.inputEnv && { env: pairs(flags.inputEnv, "--input-env", "=") },
    sources: flags.source,
  };
  const reply = await call("repeat", { words, from: flags.from, shell: Boolean(flags.shell), fields });
  print(reply);
  return exitCodeOf(reply.data.verdict);
}
